import { forkState, type Applied, type Change, type State, type TableName, type Rows } from '#libs/domain';
import type { ProjectedLog } from '../write/projector.js';
import { chapterOf, type Chapter } from './chapter.js';

type Restorable = { readonly [Name in TableName]: { restore(key: string, row: Rows[Name] | undefined): void } };

function redo<Name extends TableName>(tables: Restorable, { table, key, after }: Change<Name>): void {
  tables[table].restore(key, after);
}

function advance(state: State, { commit, changes }: Applied): void {
  for (const change of changes) redo(state, change);
  state.position = { ...state.position, index: commit.index, timeMs: commit.time };
}

/** The chapters after an index, from the log itself, a batch at a time and without end. */
export async function* chaptersAfter(log: ProjectedLog, index: number, signal: AbortSignal): AsyncIterable<Chapter[]> {
  const replay = await log.replay(index, signal);
  // A replay's own state leaps to the end of each batch, and a chapter needs it as its commit left it.
  const state = forkState(replay.state);
  for await (const commits of replay.batches) {
    yield commits.flatMap((applied) => {
      advance(state, applied);
      return applied.commit.index > index ? chapterOf(state, applied) : [];
    });
  }
  throw new Error('the log was closed during a replay');
}
