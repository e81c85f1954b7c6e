import { timeOfDayMs } from '#libs/clock';
import type { Assignment } from '#libs/domain';
import { moveDisk, PATIENCE_MS, pullDisk, STILL_IN_USE, type Heir, type Transfer } from '../disk/inherit.js';
import type { AllocationRunner } from './allocation-runner.js';
import type { Surroundings } from './surroundings.js';
import { NOW } from './wakeup.js';

type Source = NonNullable<Assignment['diskFrom']>;

async function moveFromNeighbour(
  runner: AllocationRunner,
  previous: AllocationRunner | undefined,
  heir: Heir,
): Promise<void> {
  if (!previous) throw new Error('its directory is no longer on this node');
  // The log may have given it up for lost while it ran on here.
  const giveUpAtMs = timeOfDayMs() + PATIENCE_MS.conflict;
  await runner.wakeup.until(() => (previous.hasEnded ? NOW : giveUpAtMs));
  if (!previous.hasEnded) throw new Error(STILL_IN_USE.message);
  await moveDisk(previous.store.directory, heir);
}

/** Brings the previous copy's data, and says how that went. It never rejects. */
export async function takeOverDisk(
  runner: AllocationRunner,
  { allocId, nodeId }: Source,
  around: Surroundings,
): Promise<string> {
  const { store, wakeup } = runner;
  const heir = { directory: store.directory, tasks: runner.tasks.map((task) => task.name) };
  const transfer: Transfer = {
    staging: store.diskStaging,
    ask: (from) => runner.ask({ method: 'readDisk', allocId, from }, wakeup.abort),
    abort: wakeup.abort,
  };
  const previous = `the data of allocation ${allocId.slice(0, 8)}`;
  try {
    await (nodeId === around.node.id
      ? moveFromNeighbour(runner, around.find(allocId), heir)
      : pullDisk(transfer, heir));
    return `Took over ${previous}`;
  } catch (error) {
    if (!wakeup.abort.aborted)
      runner.logger.warn({ err: error, previous: allocId }, "Cannot take over the previous copy's disk");
    return `Starting with an empty disk, since ${previous} could not be migrated: ${(error as Error).message}`;
  }
}
