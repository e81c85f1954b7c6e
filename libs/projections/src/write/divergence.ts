import type { RegionLog } from '#libs/log';

/** A commit, told by its time from any other that has had the same index. */
export interface Mark {
  readonly index: number;
  readonly timeMs: number;
}

type Log = Pick<RegionLog, 'state' | 'caughtUp' | 'replay'>;

async function timeOfCommit(log: Log, index: number, signal: AbortSignal): Promise<number> {
  const { batches } = await log.replay(index - 1, signal);
  for await (const commits of batches) {
    const found = commits.find(({ commit }) => commit.index === index);
    if (found) return found.commit.time;
  }
  throw new Error('the log was closed during a replay');
}

/**
 * How the database's last commit differs from the log's, if it does. A log that lost its end has the same id, and may
 * have grown past that index again by the time that anyone looks. `known` commits spare a read of the log.
 */
export async function divergence(
  log: Log,
  stored: Mark,
  known: readonly Mark[],
  signal: AbortSignal,
): Promise<string | null> {
  if (stored.index === 0) return null;
  if (stored.index > log.state.position.index) await log.caughtUp();
  const { position } = log.state;
  if (stored.index > position.index)
    return `The database is at index ${stored.index}, but the log ends at ${position.index}`;
  const atHand = [position, ...known].find(({ index }) => index === stored.index);
  const timeMs = atHand?.timeMs ?? (await timeOfCommit(log, stored.index, signal));
  return timeMs === stored.timeMs ? null : `The database holds a commit ${stored.index} that is not the log's`;
}
