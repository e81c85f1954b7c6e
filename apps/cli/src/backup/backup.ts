import { createReadStream } from 'node:fs';
import { open, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { readArchive } from '#libs/log';
import { messageOf } from '#libs/errors';
import { remoteOf, type RemoteFlags } from '../remote/flags.js';
import { Lifetime } from '../service/lifetime.js';
import { say } from './archive-file.js';

export interface BackupFlags extends RemoteFlags {
  readonly output?: string;
}

function datedName(): string {
  return `drover-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.backup`;
}

async function download(flags: RemoteFlags, path: string, signal: AbortSignal): Promise<void> {
  // It holds every job's environment.
  const file = await open(path, 'wx', 0o600);
  try {
    const { body } = await remoteOf(flags).send('GET', 'operator/snapshot', { query: { nodigest: true }, signal });
    await pipeline(body ?? [], file.createWriteStream({ flush: true }), { signal });
  } finally {
    await file.close();
  }
}

/** The name is given only to an archive that has been read back whole, so an earlier one survives any failure. */
export async function runBackup(named: string | undefined, flags: BackupFlags): Promise<void> {
  if (named && flags.output && named !== flags.output)
    throw new Error('Name the archive once: as FILE, or by --output.');
  const path = named ?? flags.output ?? datedName();
  if ((await stat(path).catch(() => null))?.isFile() === false) throw new Error(`${path} exists, and is not a file.`);
  const temporary = `${path}.${process.pid}.partial`;
  try {
    await download(flags, temporary, Lifetime.ofProcess().signal);
    const { header } = await readArchive(createReadStream(temporary), () => undefined);
    await rename(temporary, path);
    const folder = await open(dirname(path));
    await folder.sync().finally(() => folder.close());
    say(`Saved ${header.records} records of region "${header.region}" to ${path} (${(await stat(path)).size} bytes).`);
  } catch (error) {
    await rm(temporary, { force: true });
    throw new Error(`${path} was not written. ${messageOf(error)}`, { cause: error });
  }
}
