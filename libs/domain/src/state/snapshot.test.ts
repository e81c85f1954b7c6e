import { expect, test } from '@jest/globals';
import { NO_RULES } from '../acl/rules.js';
import { follow } from '../log/follow.js';
import { decodeLogRecord } from '../log/records.js';
import { declareAuthority } from '../region/authority.js';
import { DecodeError } from '../schema/versioned.js';
import {
  batch,
  Cluster,
  COLLECT_GARBAGE,
  configureScheduler,
  drainNodes,
  HOUR,
  ManagedCluster,
  MINUTE,
  ns,
  pools,
  service,
  system,
  throughSnapshot,
} from '../testing/index.js';
import { captureState, encodeImage, forkState, restoreLine, TABLE_NAMES } from './snapshot.js';
import { State } from './state.js';

/** A history that leaves something in every table. */
function busy(): Cluster {
  const c = new ManagedCluster('a', 'b', 'c');
  c.send({ type: 'ApplyPool', name: 'gone', description: '', meta: {} });
  c.send({ type: 'DeletePool', name: 'gone' });
  c.send({ type: 'BootstrapAcl', accessorId: 'root', secretHash: 'hash', resetIndex: null });
  c.send({ type: 'ApplyAclPolicy', policy: { name: 'p', description: '', source: '', rules: NO_RULES } });
  c.send({ type: 'ApplyAclRole', role: { id: 'r', name: 'r', description: '', policies: ['p'] }, isNew: true });
  c.send({ type: 'DeleteAclObject', kind: 'policy', id: 'gone' });
  c.send(configureScheduler({ algorithm: 'spread' }));
  c.send({ type: 'ImportNodes', items: [{ node: { v: 1, nomad: { ID: 'old', Name: 'old' } } }] });
  const place = { partition: 0, offset: 0, answeredBefore: 0, topicId: 'topic', mark: 'mark' };
  const events = [
    { type: 'VariablePut', namespace: 'default', path: 'a', sealed: { keyId: 'key', box: 'box' }, lock: null },
    { type: 'MessageReceived', key: 'key', source: 'test', messageId: '1' },
    { type: 'InboxAdvanced', place },
    { type: 'UpgradeBegun', level: 1 },
  ] as const;
  c.commit('others', { result: { ok: true }, events });
  c.machines.add('stray');
  c.apply(pools({ blue: 1 }, { Joins: 'blue' }));
  c.complete();
  c.commit('settings', declareAuthority(c.state, 'east'));
  c.deploy(system());
  c.deploy(batch());
  c.deploy(service({ count: 3, port: 'dynamic', disconnect: { LostAfter: ns(HOUR) } }));
  c.fail(c.copy(1));
  c.wait(MINUTE);
  c.send(COLLECT_GARBAGE);
  c.send({ type: 'StartRebalance', pool: 'default', stateful: false });
  c.run(service({ count: 3, release: 'two', update: { Canary: 1 } }));
  c.send(drainNodes(['a', 'b']));
  c.fallSilent('c');
  return c;
}

function replay(state: State, log: string[]): State {
  for (const text of log) follow(state, decodeLogRecord(text));
  return state;
}

function contents(state: State): object {
  const rows = TABLE_NAMES.map(
    (name) => new Map(state[name].all().map((row) => [state[name].keyOf(row as never), row])),
  );
  return {
    position: state.position,
    answered: [...state.answered],
    rows,
    usage: ['a', 'b', 'c'].map((id) => state.usage.of(id)),
  };
}

test('a snapshot at any point, plus the rest of the log, gives the live state', () => {
  const { state, log } = busy();
  expect(TABLE_NAMES.filter((name) => state[name].size === 0)).toEqual([]);
  for (let at = 0; at <= log.length; at++) {
    const restored = throughSnapshot(replay(new State(), log.slice(0, at)));
    expect(contents(replay(restored, log.slice(at)))).toEqual(contents(state));
  }
});

test('a snapshot holds the commands that could still be repeated', () => {
  const state = new State();
  state.answered.set('once', 100);
  expect([...throughSnapshot(state).answered]).toEqual([...state.answered]);
});

test('an image and a fork stay true while the state moves on', () => {
  const c = busy();
  const [image, fork] = [captureState(c.state), forkState(c.state)];
  const before = [...encodeImage(image)];
  c.converge();
  expect([...encodeImage(captureState(c.state))]).not.toEqual(before);
  expect([...encodeImage(image)]).toEqual(before);
  expect([...encodeImage(captureState(fork))]).toEqual(before);
});

test('a row of a later version stops the restore', () => {
  const line = JSON.stringify({ type: 'nodes', v: 1, row: { ...new Cluster('a').node('a'), v: 11 } });
  expect(() => restoreLine(new State(), line)).toThrow(DecodeError);
});
