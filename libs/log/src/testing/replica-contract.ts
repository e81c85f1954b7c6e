import { expect, test } from '@jest/globals';
import { encodeLogRecord } from '#libs/domain';
import { LogUnavailable } from '../errors.js';
import { deferred } from '../waiting.js';
import { applyNamespace, commit, grow, linesOf, namespacesOf, openLog, takeover } from './history.js';
import { until, wrap } from './support.js';
import type { NewLog } from './topics-contract.js';

export function replicaContract(newLog: NewLog): void {
  test('services that start together agree on the log id, and a later genesis changes nothing', async () => {
    const connect = await newLog();
    const logs = await Promise.all([1, 2, 3].map(async () => openLog(await connect())));
    await (await connect()).append('events', [encodeLogRecord({ type: 'genesis', logId: 'late' })]);
    logs.push(await openLog(await connect()));
    for (const log of logs) await log.caughtUp();
    const ids = new Set(logs.map((log) => log.state.position.logId));
    expect([...ids]).toEqual([expect.stringMatching(/^[0-9a-f-]{36}$/)]);
  });

  test('a paused old writer can append, and changes nothing', async () => {
    const connect = await newLog();
    const log = await openLog(await connect());
    const seen: unknown[] = [];
    log.onRecord((applied, record) => seen.push([record.type, applied?.commit.index, log.state.position.index]));
    await log.topics.append('events', [
      takeover(0),
      commit(1, 'first', { epoch: 1 }),
      takeover(1),
      commit(2, 'paused-writer', { epoch: 1 }),
      takeover(1),
      commit(2, 'second', { epoch: 2 }),
      commit(2, 'resent', { epoch: 2 }),
      commit(4, 'after-a-gap', { epoch: 2 }),
    ]);
    await log.caughtUp();
    expect(namespacesOf(log.state)).toEqual(['first', 'second']);
    expect(log.state.position).toMatchObject({ epoch: 2, index: 2 });
    expect(seen).toEqual([
      ['takeover', undefined, 0],
      ['commit', 1, 1],
      ['takeover', undefined, 1],
      ['commit', undefined, 1],
      ['takeover', undefined, 1],
      ['commit', 2, 2],
      ['commit', undefined, 2],
      ['commit', undefined, 2],
    ]);
    expect(linesOf((await openLog(await connect())).state)).toEqual(linesOf(log.state));
  });

  test.each([
    ['an unknown version', commit(2, 'new').replace(/"v":1}$/, '"v":99}'), /offset 2 .*version 99/],
    ['a record that is not JSON', '{"type', /offset 2 .*Not JSON/],
  ])('%s stops a replica there, and a new one from starting', async (_, record, message) => {
    const connect = await newLog();
    const log = await openLog(await connect());
    await log.topics.append('events', [commit(1, 'before'), record, commit(2, 'after')]);
    expect((await log.failed).message).toMatch(message);
    expect(namespacesOf(log.state)).toEqual(['before']);
    await expect(log.caughtUp()).rejects.toThrow(LogUnavailable);
    await expect(log.send(applyNamespace('a'), 'me')).rejects.toThrow(LogUnavailable);
    await expect(openLog(await connect())).rejects.toThrow(message);
  });

  test('a log whose start was deleted does not open', async () => {
    const connect = await newLog();
    const log = await openLog(await connect());
    await grow(log, 3);
    await log.topics.dropBefore('events', 2);
    await expect(openLog(await connect())).rejects.toThrow('begins at offset 2');
  });

  test('callers of caughtUp share a look-up, but never one that began before they called', async () => {
    const topics = await (await newLog())();
    let held: Promise<void> | undefined;
    let lookUps = 0;
    const endOffset = async (): Promise<number> => {
      const end = await topics.endOffset('events');
      lookUps++;
      await held;
      return end;
    };
    const log = await openLog(
      wrap(topics, { endOffset: (name) => (name === 'events' ? endOffset() : topics.endOffset(name)) }),
    );
    const gate = deferred();
    [held, lookUps] = [gate.promise, 0];
    const early = log.caughtUp();
    await until(() => lookUps === 1);
    await topics.append('events', [commit(1, 'since')]);
    const late = Array.from({ length: 50 }, () => log.caughtUp().then(() => log.state.position.index));
    gate.resolve();
    await early;
    expect(await Promise.all(late)).toEqual(Array(50).fill(1));
    expect(lookUps).toBe(2);
  });

  test('caughtUp gives up on a log that cannot be reached, and says why', async () => {
    const topics = await (await newLog())();
    let down = false;
    const flaky = wrap(topics, {
      endOffset: (name) => (down ? Promise.reject(new Error('No route.')) : topics.endOffset(name)),
    });
    const log = await openLog(flaky, { catchUpTimeoutMs: 200 });
    down = true;
    await expect(log.caughtUp()).rejects.toThrow(
      new LogUnavailable('The log cannot be reached after 0.2 s. No route.'),
    );
    down = false;
    await until(() =>
      log.caughtUp().then(
        () => true,
        () => false,
      ),
    );
  });
}
