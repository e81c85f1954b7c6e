import { expect, test } from '@jest/globals';
import { decodeRequest, refuseUntimely, refuse, type Request } from '#libs/domain';
import { OutcomeUnknown, TooManyCommands } from '../errors.js';
import { MAX_UNANSWERED } from '../region/sender.js';
import { MAX_RECORD_BYTES } from '../topics/topics.js';
import { applyNamespace, commit, namespacesOf, openLog, takeover } from './history.js';
import { readAll, take, until, wrap } from './support.js';
import type { NewLog } from './topics-contract.js';

function answering({ id, expiry }: Request): { commandId: string; commandExpiry: number } {
  return { commandId: id, commandExpiry: expiry };
}

export function commandsContract(newLog: NewLog): void {
  test('a command is repeated unchanged until a commit that counts answers it', async () => {
    const connect = await newLog();
    const [log, writer] = [await openLog(await connect()), await connect()];
    const sent = log.send(applyNamespace('web'), 'alice');
    const [first = '', second] = await take(await writer.follow('commands', 0), 2);
    expect(second).toBe(first);
    const request = decodeRequest(first);
    expect(request).toMatchObject({ actor: 'alice', command: applyNamespace('web') });

    const refusal = refuse('conflict', 'No.');
    await writer.append('events', [
      takeover(0),
      commit(1, 'fenced', answering(request)),
      commit(1, 'other', { epoch: 1 }),
      commit(2, '', { epoch: 1, result: refusal, events: [], ...answering(request) }),
    ]);
    expect(await sent).toEqual({ index: 2, result: refusal });
    expect(namespacesOf(log.state)).toEqual(['other']);
    expect(log.state.answered.get(request.id)).toBe(request.expiry);
  });

  test('concurrent commands share an append, and each gets its own answer', async () => {
    const topics = await (await newLog())();
    const appended: (readonly string[])[] = [];
    const log = await openLog(
      wrap(topics, {
        append(name, values) {
          if (name === 'commands') appended.push(values);
          return topics.append(name, values);
        },
      }),
    );
    const sent = Promise.all(['a', 'b', 'c'].map((name) => log.send(applyNamespace(name), 'me')));
    await until(() => appended.length > 0);
    const requests = appended[0]!.map(decodeRequest).reverse();
    await topics.append(
      'events',
      requests.map((request, at) => commit(at + 1, 'x', answering(request))),
    );
    expect((await sent).map(({ index }) => index)).toEqual([3, 2, 1]);
  });

  test('a command expires by commit time when that is ahead of the clock', async () => {
    const log = await openLog(await (await newLog())());
    const future = Date.now() + 3_600_000;
    await log.topics.append('events', [commit(1, 'a', { time: future })]);
    await log.caughtUp();
    const sent = log.send(applyNamespace('b'), 'me').catch((error: unknown) => error);
    const [text = ''] = await take(await log.topics.follow('commands', 0), 1);
    expect(decodeRequest(text).expiry).toBeGreaterThanOrEqual(future + 30_000);
    await log.close();
    expect(await sent).toBeInstanceOf(OutcomeUnknown);
  });

  test('a command that the writer finds expired is sent again, by the time of that refusal', async () => {
    const log = await openLog(await (await newLog())());
    const time = Date.now() + 3_600_000;
    const sent = log.send(applyNamespace('b'), 'me');
    const requestAfter = async (timeMs: number) => {
      for await (const { values } of await log.topics.follow('commands', 0)) {
        const found = values.map(decodeRequest).find(({ expiry }) => expiry > timeMs);
        if (found) return found;
      }
      throw new Error('The topic was closed');
    };
    const late = await requestAfter(0);
    const refusal = { ...answering(late), time, result: refuseUntimely(late, time)!, events: [] };
    await log.topics.append('events', [commit(1, 'a', refusal)]);
    await log.topics.append('events', [commit(2, 'b', { ...answering(await requestAfter(time)), time })]);
    expect(await sent).toMatchObject({ index: 2, result: { ok: true } });
  });

  test('without a writer, the outcome is unknown', async () => {
    const log = await openLog(await (await newLog())(), { answerTimeoutMs: 100 });
    const sent = log.send(applyNamespace('web'), 'me');
    await expect(sent).rejects.toThrow(OutcomeUnknown);
    await expect(sent).rejects.toThrow('may or may not have taken effect');
  });

  test('a request that the writer could not read is refused, and not sent', async () => {
    const log = await openLog(await (await newLog())());
    const large = await log.send(applyNamespace('web', 'x'.repeat(MAX_RECORD_BYTES)), 'me');
    expect(large).toMatchObject({ index: 0, result: { ok: false, code: 'too-large' } });
    expect((await log.send(applyNamespace(''), 'me')).result).toMatchObject({ ok: false, code: 'invalid' });
    expect(await readAll(log.topics, 'commands')).toEqual([]);
  });

  test.each([
    ['count', MAX_UNANSWERED.commands, ''],
    ['size', 8, 'x'.repeat(4_000_000)],
  ])('unanswered commands are limited by %s', async (_, room, description) => {
    const log = await openLog(await (await newLog())());
    const send = () => log.send(applyNamespace('web', description), 'me');
    const waiting = Promise.all(Array.from({ length: room }, () => send().catch((error: Error) => error.name)));
    await expect(send()).rejects.toThrow(TooManyCommands);
    await log.close();
    expect(new Set(await waiting)).toEqual(new Set(['OutcomeUnknown']));
  });
}
