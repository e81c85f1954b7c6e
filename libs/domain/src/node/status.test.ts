import { describe, expect, test } from '@jest/globals';
import { follow } from '../log/follow.js';
import { decodeLogRecord } from '../log/records.js';
import { declareAuthority } from '../region/authority.js';
import { State } from '../state/state.js';
import { Cluster, HOUR, ns, replicate, service } from '../testing/index.js';
import { Liveness } from './liveness.js';
import { statusAfter } from './status.js';

const HAPPENINGS = [
  'registered',
  'registered-without-pool',
  'pool-arrived',
  'fell-silent',
  'fell-silent-with-grace',
  'grace-ran-out',
] as const;

test.each([
  ['initializing', ['ready', 'initializing', 'ready', 'down', 'disconnected', 'initializing']],
  ['ready', ['ready', 'initializing', 'ready', 'down', 'disconnected', 'ready']],
  ['disconnected', ['ready', 'initializing', 'disconnected', 'disconnected', 'disconnected', 'down']],
  ['down', ['ready', 'initializing', 'down', 'down', 'down', 'down']],
] as const)('every edge from %s', (status, expected) => {
  expect(HAPPENINGS.map((happening) => statusAfter(status, happening))).toEqual(expected);
});

function regions(): { east: Cluster; west: Cluster; createPool: () => void } {
  const [east, west] = [new Cluster(), new Cluster()];
  west.commit('settings', declareAuthority(west.state, 'east'));
  const createPool = (): void => {
    east.send({ type: 'ApplyPool', name: 'gpu', description: '', meta: {} });
    replicate(east, west);
  };
  return { east, west, createPool };
}

describe('a node with an unknown pool', () => {
  test('creates it in the authoritative region, and the event says so', () => {
    const { east } = regions();
    east.join('a', { pool: 'gpu' });
    expect([east.node('a').status, east.state.pools.get('gpu')?.name]).toEqual(['ready', 'gpu']);
    expect(east.log.at(-1)).toContain('"createdPool":true');
  });

  test('did not create it if the event does not say', () => {
    const { east } = regions();
    east.join('a', { pool: 'gpu' });
    const replayed = new State();
    for (const text of east.log) follow(replayed, decodeLogRecord(text.replace(',"createdPool":true', '')));
    expect([replayed.nodes.size, replayed.pools.get('gpu')]).toEqual([1, undefined]);
  });

  test('elsewhere waits, says what for, gets no work, and is ready in the commit that brings the pool', () => {
    const { west, createPool } = regions();
    west.join('a', { pool: 'gpu' });
    west.join('a');
    west.run(service({ job: { NodePool: 'all' } }));
    expect([west.node('a').status, west.state.pools.get('gpu'), west.live()]).toEqual(['initializing', undefined, []]);
    expect(west.node('a').notices.slice(1)).toMatchObject([
      { message: expect.stringMatching(/"gpu" in region "east"/), details: { node_pool: 'gpu', region: 'east' } },
    ]);
    createPool();
    expect(west.node('a')).toMatchObject({ status: 'ready', modifyIndex: west.state.pools.get('gpu')?.createIndex });
    expect(west.nodesOf()).toEqual(['a']);
  });

  test('goes down if it falls silent meanwhile, and its pool does not bring it back', () => {
    const { west, createPool } = regions();
    west.join('a', { pool: 'gpu' });
    const liveness = new Liveness(5000, 0);
    for (let nowMs = 0; nowMs <= 6000; nowMs += 1000) liveness.hearApi([], nowMs);
    west.fallSilent(...liveness.silentNodes(west.state));
    createPool();
    expect(west.node('a').status).toBe('down');
    west.reconnect('a');
    expect(west.node('a').status).toBe('ready');
  });

  test.each([
    ['ready', () => {}, undefined],
    ['disconnected', (c: Cluster) => c.fallSilent('a'), { LostAfter: ns(HOUR) }],
  ])('that was %s in another pool waits too, and can still report on its work', (status, happen, disconnect) => {
    const { west, createPool } = regions();
    west.join('a');
    west.deploy(service({ disconnect }));
    happen(west);
    expect(west.node('a').status).toBe(status);
    west.join('a', { pool: 'gpu' });
    west.fail(west.copy());
    expect([west.node('a').status, west.newest().status]).toEqual(['initializing', 'failed']);
    createPool();
    expect(west.node('a').status).toBe('ready');
  });
});
