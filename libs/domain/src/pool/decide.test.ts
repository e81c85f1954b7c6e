import { expect, test } from '@jest/globals';
import { Cluster, refused, revertJob, service, stopJob } from '../testing/index.js';

const apply = (name: string, description = '') => ({ type: 'ApplyPool', name, description, meta: {} }) as const;
const remove = (name: string) => ({ type: 'DeletePool', name }) as const;

test('a node that registers creates its missing pool, and leaves one that exists alone', () => {
  const c = new Cluster();
  c.send(apply('gpu', 'fast'));
  c.join('a', { pool: 'gpu' });
  c.join('b', { pool: '__proto__' });
  expect(
    c.state.pools
      .all()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['__proto__', 'all', 'default', 'gpu']);
  expect(c.state.pools.get('gpu')?.description).toBe('fast');
});

test('a pool can be deleted only when it has no nodes and no live jobs', () => {
  const c = new Cluster();
  c.join('a', { pool: 'gpu' });
  c.deploy(service({ job: { NodePool: 'gpu' } }));
  expect(c.refusalOf(remove('gpu'))).toMatchObject(refused('conflict', 'has nodes'));
  c.send({ type: 'PurgeNode', nodeId: 'a' });
  expect(c.refusalOf(remove('gpu'))).toMatchObject(refused('conflict', 'non-terminal jobs: web'));
  c.send(stopJob());
  c.send(remove('gpu'));
  expect(c.refusalOf(revertJob(0))).toMatchObject(refused('invalid', 'nonexistent node pool'));
});

test.each([
  ['changing default', apply('default'), 'invalid', 'built in'],
  ['changing all', apply('all'), 'invalid', 'built in'],
  ['deleting default', remove('default'), 'invalid', 'built in'],
  ['deleting all', remove('all'), 'invalid', 'built in'],
  ['deleting an unknown pool', remove('x'), 'not-found', 'not found'],
  ['a name with a slash', apply('a/b'), 'invalid', 'invalid node pool name'],
  ['a name of 129 letters', apply('x'.repeat(129)), 'invalid', 'invalid node pool name'],
] as const)('%s is refused', (_, command, code, text) => {
  expect(new Cluster().refusalOf(command)).toMatchObject(refused(code, text));
});
