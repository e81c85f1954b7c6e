import { expect, test } from '@jest/globals';
import { Cluster } from '../testing/index.js';

test('meta that was read before the last change to its node is not recorded', () => {
  const c = new Cluster('a');
  const before = c.node('a');
  const set = (rack: string) =>
    c.submit({ type: 'SetNodeMeta', nodeId: 'a', meta: { rack }, modifyIndex: before.modifyIndex });
  expect(set('newer')).toMatchObject({ ok: true });
  expect(set('older')).toMatchObject({ ok: false, code: 'conflict' });
  expect(set('newer')).toMatchObject({ ok: true });
  expect(c.node('a')).toEqual({ ...before, meta: { rack: 'newer' }, modifyIndex: expect.any(Number) });
});
