import { expect, test } from '@jest/globals';
import { Cluster, evaluateJob, refused, service, stopJob } from '../testing/index.js';

const apply = (name: string) => ({ type: 'ApplyNamespace', name, description: '', meta: {} }) as const;
const remove = (name: string) => ({ type: 'DeleteNamespace', name }) as const;

function withShop(): Cluster {
  const c = new Cluster('a');
  c.send(apply('shop'));
  c.deploy(service({ job: { Namespace: 'shop' }, reschedule: { Attempts: 0, Unlimited: false } }));
  return c;
}

test('a namespace can be deleted only when everything in it has exited', () => {
  const c = withShop();
  c.send(stopJob({ namespace: 'shop' }));
  expect(c.refusalOf(remove('shop'))).toMatchObject(refused('conflict', 'non-terminal jobs: web'));
  c.exitStopped();
  c.send(remove('shop'));
  expect(c.state.namespaces.get('shop')).toBeUndefined();
});

test('a dead job cannot be started again once its namespace is gone', () => {
  const c = withShop();
  c.fail(c.copy());
  c.send(remove('shop'));
  c.submit(evaluateJob({ namespace: 'shop', forceReschedule: true }));
  c.settle();
  expect(c.liveIds()).toEqual([]);
});

test.each([
  ['deleting default', remove('default'), 'invalid', 'cannot be deleted'],
  ['deleting an unknown namespace', remove('x'), 'not-found', 'not found'],
  ['a name with a slash', apply('a/b'), 'invalid', 'invalid namespace name'],
  ['the wildcard as a name', apply('*'), 'invalid', 'invalid namespace name'],
] as const)('%s is refused', (_, command, code, text) => {
  expect(new Cluster().refusalOf(command)).toMatchObject(refused(code, text));
});
