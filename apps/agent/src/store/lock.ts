import { randomInt, randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isSameProcess, type ProcessTable } from '../process/table.js';

/** About a second in all: enough to settle a tie, and for a holder that was just killed to finish dying. */
const MAX_TRIES = 10;
const RETRY_MS = { min: 20, max: 200 };

/** The pid of a living claimant other than us. The claims of dead ones are removed. */
async function findRival(claims: string, ownClaim: string, table: ProcessTable): Promise<number | undefined> {
  for (const claim of await readdir(claims)) {
    if (claim === ownClaim) continue;
    const [pid, boot = '', started] = claim.split('_');
    const claimant = { pid: Number(pid), boot, started: Number(started) };
    if (isSameProcess(claimant, await table.find(claimant.pid))) return claimant.pid;
    await rm(join(claims, claim), { force: true });
  }
  return undefined;
}

/**
 * Locks a data directory until the returned function is called or this process dies. Each contender leaves a claim
 * and then looks for others, so two never both win, and there is no stale lock to break.
 */
export async function lockDataDirectory(directory: string, table: ProcessTable): Promise<() => Promise<void>> {
  const self = await table.find(process.pid);
  if (!self) throw new Error('The agent needs /proc or the ps program, to tell processes apart.');
  const claims = join(directory, 'agent-lock');
  const claim = [self.pid, self.boot, self.started, randomUUID()].join('_');
  const release = (): Promise<void> => rm(join(claims, claim), { force: true });
  await mkdir(claims, { recursive: true });
  for (let tries = 1; ; tries++) {
    await writeFile(join(claims, claim), '');
    const rival = await findRival(claims, claim, table);
    if (rival === undefined) return release;
    await release();
    if (tries === MAX_TRIES) {
      throw new Error(
        `${directory} is in use by another agent (pid ${rival}). Give each agent its own data directory.`,
      );
    }
    await sleep(randomInt(RETRY_MS.min, RETRY_MS.max));
  }
}
