import { randomInt, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isAlive, type ProcessIdentity } from './process-identity.js';

/** About a second in all: enough to settle a tie, and for a holder that was just killed to finish dying. */
const MAX_TRIES = 10;
const RETRY_MS = { min: 20, max: 200 };

/** The first living claimant other than us. Dead ones' claims are removed. */
function rival(claims: string, ownClaim: string): ProcessIdentity | undefined {
  for (const claim of readdirSync(claims)) {
    if (claim === ownClaim) continue;
    const [pid, started = ''] = claim.split('_');
    const claimant = { pid: Number(pid), started };
    if (isAlive(claimant)) return claimant;
    rmSync(join(claims, claim), { force: true });
  }
  return undefined;
}

/**
 * Locks `directory` until the returned function is called or this process dies.
 * Each contender first leaves a claim in its own name and then looks for others, so two can never both win,
 * and there is no stale lock to break.
 */
export async function lockDirectory(directory: string): Promise<() => void> {
  const self = identify(process.pid);
  if (!self) throw new Error('drover dev needs /proc or the ps program, to tell processes apart.');
  const claims = join(directory, 'lock');
  const claim = `${self.pid}_${self.started}_${randomUUID()}`;
  const release = (): void => rmSync(join(claims, claim), { force: true });
  mkdirSync(claims, { recursive: true });
  for (let tries = 1; ; tries++) {
    writeFileSync(join(claims, claim), '');
    const holder = rival(claims, claim);
    if (!holder) return release;
    release();
    if (tries === MAX_TRIES) {
      throw new Error(
        `${directory} is in use by another drover dev (pid ${holder.pid}). Stop that one, or choose another --data-dir.`,
      );
    }
    await sleep(randomInt(RETRY_MS.min, RETRY_MS.max));
  }
}
