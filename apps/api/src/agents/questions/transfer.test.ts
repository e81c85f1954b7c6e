import { expect, jest, test } from '@jest/globals';
import { assignmentOf } from '#libs/domain';
import { Cluster, drainNode, service, stopAllocation } from '../../../../../libs/domain/src/testing/index.js';
import { answerReadDisk } from './transfer.js';

test('a disk is read by its successor, and by no other allocation', async () => {
  const c = new Cluster('a');
  c.deploy(service({ group: { EphemeralDisk: { Migrate: true } } }));
  const old = c.copy();
  c.join('b');
  c.send(drainNode('a'));
  c.exitStopped();
  const heir = c.copy();
  const callNode = jest.fn(async () => ({ kind: 'disk', pieces: [], next: null }));
  const from = { names: [], offset: 0 };
  const read = (alloc, allocId) =>
    answerReadDisk({ method: 'readDisk', allocId, from }, { alloc, options: { log: { state: c.state } }, callNode });

  expect(await read({ ...heir, previousId: null }, old.id)).toMatchObject({ code: 'not-found' });
  expect(await read({ ...heir, status: 'complete' }, old.id)).toMatchObject({ code: 'not-found' });
  expect(await read(heir, 'another')).toMatchObject({ code: 'not-found' });
  expect(await read(heir, old.id)).toMatchObject({ kind: 'disk' });
  expect(callNode.mock.calls).toEqual([
    [
      { id: old.id, nodeId: 'a' },
      { method: 'readDisk', from },
    ],
  ]);
});

test('the data is read from a lost copy that turns out to have taken it over', async () => {
  const c = new Cluster('a');
  c.deploy(service({ group: { EphemeralDisk: { Migrate: true } } }));
  const first = c.copy();
  c.send(stopAllocation(first));
  c.exitStopped();
  const between = c.copy();
  c.join('b');
  c.fallSilent('a');
  const alloc = c.copy();
  expect([alloc.nodeId, assignmentOf(c.state, alloc).diskFrom.allocId]).toEqual(['b', first.id]);

  c.reconnect('a');
  c.exit(between);
  const callNode = jest.fn(async () => ({ kind: 'disk', pieces: [], next: null }));
  const question = { method: 'readDisk', allocId: first.id, from: { names: [], offset: 0 } };
  await answerReadDisk(question, { alloc, options: { log: { state: c.state } }, callNode });
  expect(callNode.mock.calls.map(([source]) => source)).toEqual([{ id: between.id, nodeId: 'a' }]);
});
