import { forkState, type Applied, type State } from '#libs/domain';
import type { ProjectedLog } from '../write/projector.js';
import { chapterOf, type Chapter } from './chapter.js';

function advance(state: State, { commit, changes }: Applied): void {
  state.redo(changes);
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
