import { z } from 'zod';
import { decode, type Current } from '../schema/decode.js';
import { id, instant, whole } from '../schema/fields.js';
import { family, record, type ValueOf } from '../schema/versioned.js';
import { textOfEvent } from '../state/event-text.js';
import { events } from '../state/events.js';
import { resultSchema } from '../state/result.js';
import { packRuns, unpackRuns } from './runs.js';

/** The largest encoded commit. A transport must carry a record of this size. */
export const MAX_COMMIT_BYTES = 4 * 1024 * 1024;

const kinds = [
  record('genesis', 1, { logId: id }),
  record('takeover', 1, { replaces: whole, instance: id, nonce: id }),
  // Ends what `drover restore` wrote. The topics beside this log are not those that it had before.
  record('restored', 1, {}),
  record('commit', 1, {
    epoch: whole,
    index: whole,
    time: instant,
    /** Who asked: a caller, a node or a service. */
    actor: z.string(),
    /** The type of the command, or why the writer acted by itself. */
    cause: z.string(),
    commandId: id.nullable(),
    /** Until then, a repeat of the command is ignored. */
    commandExpiry: instant.nullable(),
    result: resultSchema,
    events: z.array(events.schema).transform(unpackRuns),
  }),
];
const records = family('log record', kinds);

/** One record of the `events` topic. */
export type LogRecord = ValueOf<typeof kinds>;
export type Commit = Extract<LogRecord, { type: 'commit' }>;

/** Throws `LevelTooLow`. */
export function encodeLogRecord(value: LogRecord, level?: number): string {
  if (value.type !== 'commit') return records.encode(value, level);
  const texts = packRuns(value.events).map((event) => events.encode(event, level, textOfEvent));
  // A quote inside a string is escaped, so this finds the field and nothing else.
  return records.encode({ ...value, events: [] }, level).replace('"events":[]', () => `"events":[${texts.join()}]`);
}

export function decodeLogRecord(text: string): Current<LogRecord> {
  return decode(records.schema, text);
}
