import { expect, jest, test } from '@jest/globals';
import { Cluster, drainNode, service } from '../../../../../libs/domain/src/testing/index.js';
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
