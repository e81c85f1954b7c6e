import { expect, jest, test } from '@jest/globals';
import { decodeRequest } from '#libs/domain';
import { TooManyCommands } from '../errors.js';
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

test("when other commands have filled the room, an agent's is still sent", async () => {
  const topics = await openFileTopics(await scratchDirectory());
  const log = await openLog(topics);
  const outcomes = [];
  // Down to the last bytes of the room.
  for (let bytes = 2 ** 21; bytes >= 1; bytes /= 2) {
    const count = bytes === 2 ** 21 ? 17 : 3;
    for (let n = 0; n < count; n++)
      outcomes.push(log.send(applyNamespace('web'), 'x'.repeat(bytes)).catch((error) => error));
  }
  expect(await outcomes.at(-1)).toBeInstanceOf(TooManyCommands);

  const report = log.send({ type: 'ReportAllocations', nodes: [] }, 'x'.repeat(1000)).catch((error) => error);
  await log.close();
  expect(await report).toMatchObject({ name: 'OutcomeUnknown' });
});
