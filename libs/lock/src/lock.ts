import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '#libs/errors';

/** About a second in all: enough to settle a tie, and for a holder that was just killed to finish dying. */
const MAX_TRIES = 10;
const RETRY_MS = { min: 20, max: 200 };
/** A socket's path holds about 100 bytes, and the claim's name needs some. */
const MAX_FOLDER_BYTES = 70;
const CLAIM = /^(\d+)-[0-9a-f]{12}$/;

export type Unlock = () => Promise<void>;

/**
 * Locks `directory` until the result is called or this process dies. Node has no `flock`, so a claim is a listening
 * socket in the folder `.lock`, which the kernel closes with its process. Each contender first makes a claim and then
 * looks for others, so two can never both win.
 */
export async function lockDirectory(directory: string): Promise<Unlock> {
  const folder = resolve(directory, '.lock');
  await mkdir(folder, { recursive: true });
  return withShortPath(folder, async (shortPath) => {
    for (let tries = 1; ; tries++) {
      const name = `${process.pid}-${randomBytes(6).toString('hex')}`;
      const server = createServer((visitor) => visitor.destroy()).unref();
      await once(server.listen(join(shortPath, name)), 'listening');
      const unlock = async (): Promise<void> => {
        server.close();
        await rm(join(folder, name), { force: true });
      };
      const living = await livingClaims(shortPath);
      if (living.length === 1 && living[0] === name) return unlock;
      await unlock();
      if (tries === MAX_TRIES) {
        const pid = parseInt(living.find((claim) => claim !== name) ?? '', 10);
        throw new Error(`${directory} is in use by another Drover (pid ${pid}). Stop it, or choose another directory.`);
      }
      await sleep(randomInt(RETRY_MS.min, RETRY_MS.max));
    }
  });
}

/** Removes the dead ones. */
async function livingClaims(folder: string): Promise<string[]> {
  const living: string[] = [];
  for (const name of (await readdir(folder)).filter((entry) => CLAIM.test(entry))) {
    if (await isListening(join(folder, name))) living.push(name);
    else await rm(join(folder, name), { force: true });
  }
  return living;
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    // Any other failure, such as a paused holder's full backlog, is no proof of death.
    return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes(codeOf(error));
  } finally {
    socket.destroy();
  }
}

async function withShortPath<Result>(folder: string, work: (path: string) => Promise<Result>): Promise<Result> {
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) return work(folder);
  // Not `os.tmpdir()`, which may be long itself.
  const scratch = await mkdtemp('/tmp/drover-lock-');
  try {
    await symlink(folder, join(scratch, 'to'));
    return await work(join(scratch, 'to'));
  } finally {
    await rm(scratch, { recursive: true });
  }
}
