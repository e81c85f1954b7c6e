import { expect, jest, test } from '@jest/globals';
import { decodeRequest } from '#libs/domain';
import { openFileTopics } from '../files/file-topics.js';
import { applyNamespace, commit, openLog, takeover } from '../testing/history.js';
import { afterThisTest, readAll, scratchDirectory, take } from '../testing/support.js';

test('with every timer stopped, a command goes out, is repeated for a new writer, and is answered', async () => {
  const topics = await openFileTopics(await scratchDirectory());
  const log = await openLog(topics);
  jest.useFakeTimers({ doNotFake: ['queueMicrotask', 'nextTick', 'setImmediate'] });
  afterThisTest(() => jest.useRealTimers());

  const sent = log.send(applyNamespace('web'), 'me');
  await take(await topics.follow('commands', 0), 1);
  await topics.append('events', [takeover(0)]);
  const [repeat = ''] = await take(await topics.follow('commands', 1), 1);
  await topics.append('events', [takeover(0)]);
  await topics.append('events', [commit(1, 'web', { epoch: 1, commandId: decodeRequest(repeat).id })]);

  expect(await sent).toEqual({ index: 1, result: { ok: true } });
  expect(await readAll(topics, 'commands')).toEqual([repeat, repeat]);
  expect(jest.getTimerCount()).toBe(0);
});
