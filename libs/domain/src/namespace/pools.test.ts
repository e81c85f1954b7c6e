import { expect, test } from '@jest/globals';
import { parseJob } from '../jobspec/index.js';
import { Cluster, refused, registerJob, scaleJob, service, stopJob } from '../testing/index.js';
import type { PoolRules } from './model.js';
import { defaultPoolOf } from './pools.js';

function restrict(rules: Partial<PoolRules>) {
  const pools = { default: 'default', allowed: null, denied: [], ...rules };
  return { type: 'ApplyNamespace', name: 'default', description: '', meta: {}, pools } as const;
}

function withPools(): Cluster {
  const c = new Cluster();
  for (const pool of ['gpu-1', 'web']) c.join(pool, { pool });
  return c;
}

test('a job that was given a default pool which has changed since is refused', () => {
  const c = withPools();
  c.send(restrict({ default: 'web' }));
  const assuming = (defaultPool) =>
    c.submit({ ...registerJob(service({ job: { NodePool: defaultPool } })), defaultPool });
  expect(assuming('default')).toMatchObject({ ok: false, code: 'conflict' });
  expect(assuming('web').ok).toBe(true);
});

test.each([
  [{}, ['all', 'default', 'gpu-1', 'web']],
  [{ allowed: [] }, ['default']],
  [{ default: 'web', allowed: ['gpu-*'] }, ['gpu-1', 'web']],
  [{ denied: ['gpu-*'] }, ['default', 'web']],
])('under %j, jobs may use %j', (rules, usable) => {
  const c = withPools();
  c.send(restrict(rules));
  const accepted = ['all', 'default', 'gpu-1', 'web'].filter(
    (NodePool) => c.submit(registerJob(service({ job: { NodePool } }))).ok,
  );
  expect(accepted).toEqual(usable);
});

test("a job that names no pool gets its namespace's default", () => {
  const c = withPools();
  c.send(restrict({ default: 'web' }));
  const target = { region: 'global', defaultPoolOf: (namespace: string) => defaultPoolOf(c.state, namespace) };
  const poolOf = (NodePool: string | null) => parseJob({ ...service(), NodePool }, target);
  expect([poolOf(null), poolOf('default')]).toMatchObject([
    { spec: { NodePool: 'web' } },
    { spec: { NodePool: 'default' } },
  ]);
  c.send({ type: 'PurgeNode', nodeId: 'web' });
  expect(c.refusalOf({ type: 'DeletePool', name: 'web' })).toMatchObject(refused('conflict', 'default of namespace'));
});

test('a job in a pool that is then denied can be scaled and stopped, but not updated', () => {
  const c = withPools();
  c.deploy(service({ job: { NodePool: 'web' } }));
  c.send(restrict({ denied: ['web'] }));
  const update = registerJob(service({ release: 'two', job: { NodePool: 'web' } }));
  expect(c.refusalOf(update)).toMatchObject(refused('forbidden', 'does not allow jobs to use node pool "web"'));
  c.send(scaleJob(2));
  c.send(stopJob());
  expect(c.job().version).toBe(2);
});

test.each([
  [{ allowed: ['a'], denied: ['b'] }, 'not both'],
  [{ default: 'nope' }, 'does not exist'],
  [{ denied: ['*'] }, 'cannot be denied'],
  [{ allowed: ['a b'] }, "not a node pool's name"],
])('%j is refused', (rules, text) => {
  expect(withPools().refusalOf(restrict(rules))).toMatchObject(refused('invalid', text));
});

test.each([
  ['binpack', 1],
  ['spread', 3],
] as const)('a pool with the algorithm %s puts three small jobs on %i node(s)', (algorithm, nodes) => {
  const c = new Cluster();
  c.send({ type: 'ApplyPool', name: 'p', description: '', meta: {}, algorithm });
  for (const nodeId of ['a', 'b', 'c']) c.join(nodeId, { pool: 'p' });
  for (const id of ['x', 'y', 'z']) c.run(service({ id, job: { NodePool: 'p' } }));
  expect(new Set(['x', 'y', 'z'].flatMap((id) => c.nodesOf(id))).size).toBe(nodes);
});
