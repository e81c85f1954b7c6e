import type { Applied, State } from '#libs/domain';
import type { Batch } from '../topics/topics.js';
import type { Cursor } from './cursor.js';

/** A second reading of history, at its reader's pace. */
export interface Replay {
  /** Private to this replay. It starts at or before the index asked for, and then stands at the latest batch's end. */
  readonly state: State;
  /** The commits after the state's start, without end: leave the loop or abort the signal. No batch is empty. */
  readonly batches: AsyncIterable<readonly Applied[]>;
}

/** Keeps the work that a reader does for one batch, such as a transaction, short. */
const MAX_COMMITS_PER_BATCH = 500;

export async function* appliedBatches(cursor: Cursor, tail: AsyncIterable<Batch>): AsyncIterable<readonly Applied[]> {
  for await (const { values } of tail) {
    for (let start = 0; start < values.length; start += MAX_COMMITS_PER_BATCH) {
      const slice = values.slice(start, start + MAX_COMMITS_PER_BATCH);
      const batch = slice.flatMap((value) => cursor.take(value).applied ?? []);
      if (batch.length > 0) yield batch;
    }
  }
}
