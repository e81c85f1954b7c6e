import { expect, test } from '@jest/globals';
import { LogUnavailable, RecordsLost } from '../errors.js';
import { MAX_RECORD_BYTES, TOPIC_NAMES, type Topics } from '../topics/topics.js';
import { readAll, take } from './support.js';

/** Makes an empty log, and returns the way for one more process to connect to it. */
export type NewLog = () => Promise<() => Promise<Topics>>;

export function topicsContract(newLog: NewLog): void {
  const open = async (): Promise<Topics> => (await newLog())();

  test('each topic gives back its own values, in order, from any offset', async () => {
    const topics = await open();
    for (const name of TOPIC_NAMES) {
      expect([await topics.firstOffset(name), await topics.endOffset(name)]).toEqual([0, 0]);
      const values = [name, '', 'é😀\n\0', 'last'];
      await topics.append(name, []);
      await topics.append(name, values);
      expect(await readAll(topics, name)).toEqual(values);
      for await (const batch of await topics.follow(name, 2)) {
        expect(batch).toEqual({ offset: 2, values: values.slice(2) });
        break;
      }
    }
  });

  test('appends that overlap keep the order of their calls', async () => {
    const topics = await open();
    const values = Array.from({ length: 500 }, (_, at) => String(at));
    await Promise.all(values.map((value) => topics.append('events', [value])));
    expect(await readAll(topics, 'events')).toEqual(values);
  });

  test('following from the end misses nothing that comes later, however late it is read', async () => {
    const topics = await open();
    await topics.append('commands', ['before']);
    const batches = await topics.follow('commands', 'end');
    await topics.append('commands', ['first']);
    const reading = take(batches, 2);
    await topics.append('commands', ['second']);
    expect(await reading).toEqual(['first', 'second']);
  });

  test.each(['events', 'commands'] as const)('%s carries several of the largest records in one batch', async (name) => {
    const topics = await open();
    const values = [
      'a'.repeat(MAX_RECORD_BYTES),
      'small',
      'é'.repeat(MAX_RECORD_BYTES / 2),
      'c'.repeat(MAX_RECORD_BYTES),
    ];
    await topics.append(name, values);
    expect((await readAll(topics, name)).map((value, at) => value === values[at])).toEqual([true, true, true, true]);

    await expect(topics.append(name, ['fits', `${values[2]}!`])).rejects.toThrow('4194305 bytes');
    expect(await topics.endOffset(name)).toBe(4);
  });

  test('a reader gets a long topic a bounded batch at a time', async () => {
    const topics = await open();
    await topics.append('events', Array(600).fill('x'.repeat(10_000)));
    let next = 0;
    for await (const { offset, values } of await topics.follow('events', 0)) {
      expect(offset).toBe(next);
      expect(values.length).toBeLessThan(250);
      if ((next += values.length) === 600) break;
    }
    expect(next).toBe(600);
  });

  test('a reader never jumps over dropped records, or back from beyond the end', async () => {
    const topics = await open();
    await topics.append('snapshots', ['a', 'b', 'c']);
    await topics.dropBefore('snapshots', 2);
    await topics.dropBefore('snapshots', 1);
    await expect(topics.dropBefore('snapshots', 4)).rejects.toThrow('ends at 3');
    expect(await readAll(topics, 'snapshots')).toEqual(['c']);
    await expect(take(await topics.follow('snapshots', 1), 1)).rejects.toThrow(RecordsLost);
    await expect(take(await topics.follow('snapshots', 9), 1)).rejects.toThrow(RecordsLost);
  });

  test('events and snapshots, and what was dropped, outlast their process', async () => {
    const connect = await newLog();
    const before = await connect();
    await before.append('events', ['a', 'b']);
    await before.append('snapshots', ['old', 'new']);
    await before.dropBefore('snapshots', 1);
    await before.close();
    const after = await connect();
    await after.append('events', ['c']);
    expect(await readAll(after, 'events')).toEqual(['a', 'b', 'c']);
    expect(await readAll(after, 'snapshots')).toEqual(['new']);
  });

  test('a waiting reader ends when its signal aborts or the topics close', async () => {
    const topics = await open();
    const stopping = new AbortController();
    const aborted = take(await topics.follow('events', 0, stopping.signal), 1);
    const closed = take(await topics.follow('events', 0), 1);
    await topics.endOffset('events');
    stopping.abort();
    expect(await aborted).toEqual([]);
    await topics.close();
    expect(await closed).toEqual([]);
    await expect(topics.append('events', ['late'])).rejects.toThrow(LogUnavailable);
  });
}
