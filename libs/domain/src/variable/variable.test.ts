import { expect, test } from '@jest/globals';
import { Cluster } from '../testing/cluster.js';
import { service } from '../testing/jobs.js';
import { consulKey, consulKeys, mayReadVariable } from './index.js';

const name = { namespace: 'default', path: 'a' };
const lock = (id: string) => ({ id, ttlMs: 10_000, delayMs: 5000 });

function put(fields: object = {}) {
  const content = {
    sealed: { keyId: 'k1', box: 'box' },
    heldKeyIds: ['k1'],
    expectedIndex: null,
    lock: null,
    acquires: false,
  };
  return { type: 'PutVariable', ...name, ...content, ...fields } as const;
}

test('a lock lapses after its time to live and its delay, counted from its last renewal', () => {
  const cluster = new Cluster();
  const rival = put({ lock: lock('two'), acquires: true });
  cluster.send(put({ lock: lock('one'), acquires: true }));
  cluster.wait(9000);
  cluster.send({ type: 'RenewVariableLock', ...name, lockId: 'one' });
  cluster.wait(14_999);
  for (const command of [rival, put(), { type: 'DeleteVariable', ...name, expectedIndex: null } as const]) {
    expect(cluster.refusalOf(command).code).toBe('conflict');
  }
  cluster.wait(1);
  cluster.send(rival);
  expect(cluster.refusalOf({ type: 'ReleaseVariableLock', ...name, lockId: 'one' }).code).toBe('conflict');
});

test('another key is refused until no variable has the first', () => {
  const cluster = new Cluster();
  const underNewKey = put({ path: 'b', sealed: { keyId: 'k2', box: 'box' }, heldKeyIds: ['k2'] });
  cluster.send(put());
  expect(cluster.refusalOf(underNewKey).message).toContain('encrypted with the key k1');
  cluster.send({ type: 'DeleteVariable', ...name, expectedIndex: null });
  cluster.send(underNewKey);
});

test('resealing keeps the index and the lock, and never undoes a later write', () => {
  const cluster = new Cluster();
  const row = () => cluster.state.variables.get('default/a')!;
  cluster.send(put({ lock: lock('one'), acquires: true }));
  const before = row();
  const reseal = {
    type: 'ResealVariable',
    ...name,
    sealed: { keyId: 'k2', box: 'new' },
    expectedIndex: before.modifyIndex,
  } as const;
  cluster.send(reseal);
  expect(row()).toEqual({ ...before, sealed: reseal.sealed });
  cluster.send(put({ lock: lock('one'), sealed: { keyId: 'k2', box: 'later' }, heldKeyIds: ['k1', 'k2'] }));
  cluster.send(reseal);
  expect(row().sealed.box).toBe('later');
});

test("a task reads any path but another job's", () => {
  const cluster = new Cluster();
  cluster.run(service({ id: 'web/admin' }));
  const reader = { namespace: 'default', jobId: 'web', group: 'g', task: 't' };
  const may = (path: string) => mayReadVariable(cluster.state, reader, path);
  const own = ['shared/db', 'nomad/jobs', 'nomad/jobs/web', 'nomad/jobs/web/g/t', 'nomad/jobs/web/db'];
  const others = ['nomad/jobs/api', 'nomad/jobs/web2', 'nomad/jobs/web/admin', 'nomad/jobs/web/admin/g'];
  expect([...own, ...others].filter(may)).toEqual(own);
});

test("Consul's keys are variables, or their items", () => {
  const variables = {
    'consul/app': { port: '80', host: 'hidden' },
    'consul/app/host': { value: 'h', note: 'n' },
    'consul/app/db/user': { any: 'u' },
    'consul/apple': { value: 'no' },
  };
  const itemsAt = (path: string) => variables[path] && new Map<string, string>(Object.entries(variables[path]));
  const keys = ['app/port', 'app/host', 'app/db/user', 'app', 'app/none'];
  expect(keys.map((key) => consulKey(key, itemsAt))).toEqual(['80', 'h', 'u', undefined, undefined]);
  const listed = Object.fromEntries(consulKeys('app', Object.keys(variables), itemsAt));
  expect(listed).toEqual({ 'db/user': 'u', host: 'h', 'host/note': 'n', port: '80' });
});
