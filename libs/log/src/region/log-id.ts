import { randomUUID } from 'node:crypto';
import { encodeLogRecord } from '#libs/domain';
import { RecordsLost } from '../errors.js';
import { readRecord } from '../topics/read-range.js';
import type { Topics } from '../topics/topics.js';
import { Cursor } from './cursor.js';

/** The id in the log's first record. Services race to write one into an empty log, and the first counts. */
export async function establishLogId(topics: Topics): Promise<string> {
  const first = await topics.firstOffset('events');
  if (first > 0) {
    throw new RecordsLost(`The events topic begins at offset ${first}: the start of history was deleted. Restore it.`);
  }
  if ((await topics.endOffset('events')) === 0) {
    await topics.append('events', [encodeLogRecord({ type: 'genesis', logId: randomUUID() })]);
  }
  const cursor = new Cursor();
  cursor.take(await readRecord(topics, 'events', 0));
  const { logId } = cursor.state.position;
  if (logId === null) throw new RecordsLost('The events topic does not begin with its id.');
  return logId;
}
