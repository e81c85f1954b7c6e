import { describe, expect, test } from '@jest/globals';
import { Cluster, COLLECT_GARBAGE, nextPage, refused, replicate, service, stopJob } from '../testing/index.js';
import { authorityOf, declareAuthority } from './authority.js';
import { deferredDeletions } from './decide.js';
import { decodeFeed } from './feed.js';

const pool = (name: string, description = '') => ({ type: 'ApplyPool', name, description, meta: {} }) as const;
const TEAM = { type: 'ApplyNamespace', name: 'team', description: '', meta: {} } as const;

function regions(): [Cluster, Cluster] {
  const [east, west] = [new Cluster(), new Cluster('w')];
  west.commit('settings', declareAuthority(west.state, 'east'));
  return [east, west];
}

function names(c: Cluster): string[] {
  return [...c.state.pools.all(), ...c.state.namespaces.all()].map(({ name }) => name).sort();
}

test('pools and namespaces replicate: new ones, changes and deletions', () => {
  const [east, west] = regions();
  for (const command of [pool('gpu'), pool('old'), TEAM]) east.send(command);
  replicate(east, west);
  east.send({ ...pool('gpu', 'changed'), algorithm: 'spread' });
  east.send({ type: 'DeletePool', name: 'old' });
  east.send({ type: 'DeleteNamespace', name: 'team' });
  replicate(east, west);
  expect(names(west)).toEqual(['all', 'default', 'default', 'gpu']);
  expect(west.state.pools.get('gpu')).toMatchObject({ description: 'changed', algorithm: 'spread' });
});

test('a pool that a node created replicates, also under a name that was once deleted', () => {
  const [east, west] = regions();
  east.send(pool('gpu'));
  east.send({ type: 'DeletePool', name: 'gpu' });
  east.join('a', { pool: 'gpu' });
  replicate(east, west);
  expect(names(west)).toContain('gpu');
});

test('the built-in pools never replicate, so a snapshot on either side changes nothing', () => {
  const [east, west] = regions();
  const before = west.state.pools.all();
  east.changeLeader();
  replicate(east, west);
  expect(west.state.pools.all()).toEqual(before);
  west.changeLeader();
  expect(nextPage(east, west)).toBeNull();
});

test('work in the authority that touches no pool or namespace gives a follower nothing to write', () => {
  const [east, west] = regions();
  replicate(east, west);
  east.join('a');
  east.deploy(service());
  expect(nextPage(east, west)).toBeNull();
});

test('reading the feed again from its start changes nothing', () => {
  const [east, west] = regions();
  for (const command of [pool('gpu'), TEAM]) east.send(command);
  const page = nextPage(east, west)!;
  west.send(page);
  const before = [west.state.pools.all(), west.state.namespaces.all()];
  west.send({ ...page, after: authorityOf(west.state)!.followed });
  expect([west.state.pools.all(), west.state.namespaces.all()]).toEqual(before);
});

test('a late page does not undo a newer one', () => {
  const [east, west] = regions();
  east.send(pool('gpu', 'first'));
  const late = nextPage(east, west)!;
  east.send(pool('gpu', 'second'));
  replicate(east, west);
  west.send(late);
  expect(west.state.pools.get('gpu')?.description).toBe('second');
});

test('an authority that was wiped deletes nothing, and is followed from its start', () => {
  const [east, west] = regions();
  for (const command of [pool('a'), pool('b'), pool('c'), TEAM]) east.send(command);
  replicate(east, west);
  const reborn = new Cluster();
  reborn.send(pool('new'));
  replicate(reborn, west);
  expect(names(west)).toEqual(['a', 'all', 'b', 'c', 'default', 'default', 'new', 'team']);
});

test.each(['', '[]', '{"error":"Permission denied"}', '{"type":"feed","v":2}'])('the answer %j is no feed', (text) => {
  expect(() => decodeFeed(text)).toThrow();
});

test('a long feed comes in pages', () => {
  const [east, west] = regions();
  for (let n = 0; n < 40; n++) east.send(pool(`p${n}`, 'x'.repeat(16_000)));
  expect(replicate(east, west)).toBe(3);
  expect(names(west)).toEqual(names(east));
});

describe('a follower', () => {
  test.each([
    pool('gpu'),
    TEAM,
    { type: 'DeletePool', name: 'gpu' },
    { type: 'DeleteNamespace', name: 'team' },
  ] as const)('does not decide $type itself', (command) =>
    expect(regions()[1].refusalOf(command)).toMatchObject(refused('invalid', 'authoritative region, "east"')),
  );

  test('follows only its authority, and none once it is its own', () => {
    const [east, west] = regions();
    const page = nextPage(east, west)!;
    expect(west.refusalOf({ ...page, authority: 'north' })).toMatchObject(refused('invalid', '"north"'));
    west.commit('settings', declareAuthority(west.state, null));
    expect(authorityOf(west.state)).toBeUndefined();
    expect(west.refusalOf(page)).toMatchObject(refused('invalid', '"east"'));
  });

  test('keeps a pool that it had begun to use when the deletion came, until it is unused', () => {
    const [east, west] = regions();
    east.send(pool('gpu'));
    replicate(east, west);
    west.run(service({ job: { NodePool: 'gpu' } }));
    east.send({ type: 'DeletePool', name: 'gpu' });
    replicate(east, west);
    west.send(COLLECT_GARBAGE);
    expect(deferredDeletions(west.state)).toMatchObject([{ kind: 'pool', name: 'gpu' }]);
    west.send(stopJob());
    west.send(COLLECT_GARBAGE);
    expect([deferredDeletions(west.state), west.state.pools.get('gpu')]).toEqual([[], undefined]);
  });
});
