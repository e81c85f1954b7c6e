import { expect, test } from '@jest/globals';
import { declareAuthority } from '../region/authority.js';
import type { CommandOf } from '../state/commands.js';
import {
  Cluster,
  COLLECT_GARBAGE,
  drainNode,
  drainNodes,
  HOUR,
  refused,
  registerNode,
  replicate,
} from '../testing/index.js';
import { isBootstrapped, liveToken } from './lookup.js';
import { signedBy } from './permissions.js';
import { NO_RULES } from './rules.js';

const bootstrap = (id: string, resetIndex: number | null = null) =>
  ({ type: 'BootstrapAcl', accessorId: id, secretHash: `hash-${id}`, resetIndex }) as const;
const policy = (name: string) =>
  ({ type: 'ApplyAclPolicy', policy: { name, description: '', source: '', rules: NO_RULES } }) as const;

function token(id: string, changes: Partial<CommandOf<'CreateAclToken'>> = {}): CommandOf<'CreateAclToken'> {
  const terms = { name: id, management: false, policies: ['p'], roleIds: [], global: false };
  return {
    type: 'CreateAclToken',
    accessorId: id,
    secretHash: `hash-${id}`,
    ...terms,
    lifeMs: null,
    expiresAtMs: null,
    ...changes,
  };
}

const accessors = ({ state }: Cluster) =>
  state.aclTokens
    .all()
    .map(({ accessorId }) => accessorId)
    .sort();

test('a bootstrap works once, and once more for each reset index', () => {
  const cluster = new Cluster();
  cluster.submit(bootstrap('first'));
  const { index } = cluster.state.position;
  expect(cluster.submit(bootstrap('second'))).toMatchObject(refused('invalid', `(reset index: ${index})`));
  expect(cluster.submit(bootstrap('second', index)).ok).toBe(true);
  expect(cluster.submit(bootstrap('third', index)).ok).toBe(false);
  expect(accessors(cluster)).toEqual(['first', 'second']);
});

test('a token expires and is collected, and the drains that it asked for still name it after a takeover', () => {
  const cluster = new Cluster();
  cluster.submit(token('brief', { lifeMs: HOUR }));
  for (const id of ['a', 'b', 'c']) cluster.submit(registerNode(id));
  cluster.submit(signedBy('brief', drainNode('a')));
  cluster.submit(signedBy('brief', drainNodes(['b', 'c'])));
  cluster.settle();
  cluster.submit(COLLECT_GARBAGE);
  expect(liveToken(cluster.state, 'hash-brief', cluster.nowMs)).toBeDefined();

  cluster.wait(HOUR);
  expect(liveToken(cluster.state, 'hash-brief', cluster.nowMs)).toBeUndefined();
  cluster.submit(COLLECT_GARBAGE);
  cluster.changeLeader();
  expect(accessors(cluster)).toEqual([]);
  expect(cluster.state.nodes.all().map(({ lastDrain }) => lastDrain?.accessorId)).toEqual(['brief', 'brief', 'brief']);
});

test('a follower gets policies and global tokens, keeps its local ones, and loses only what has a tombstone', () => {
  const [authority, follower] = [new Cluster(), new Cluster()];
  follower.commit('settings', declareAuthority(follower.state, 'east'));
  for (const command of [bootstrap('root'), policy('p'), token('global', { global: true }), token('stays-home')])
    authority.submit(command);
  follower.submit(token('local'));
  replicate(authority, follower);
  expect(accessors(follower)).toEqual(['global', 'local', 'root']);
  expect(isBootstrapped(follower.state)).toBe(true);

  for (const command of [
    policy('q'),
    token('other', { global: true }),
    { type: 'DeleteAclObject', kind: 'token', id: 'root' } as const,
  ]) {
    expect(follower.submit(command)).toMatchObject(refused('invalid', 'authoritative region'));
  }
  authority.submit({ type: 'DeleteAclObject', kind: 'token', id: 'global' });
  replicate(authority, follower);
  replicate(new Cluster(), follower);
  expect(accessors(follower)).toEqual(['local', 'root']);
  expect(follower.state.aclPolicies.get('p')).toBeDefined();
});
