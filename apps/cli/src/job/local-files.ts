import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { globSync } from 'tinyglobby';
import { MAX_SOURCE_BYTES, type Files } from '#libs/jobspec';

/** The largest source, saved as UTF-16. */
export const MAX_FILE_BYTES = 2 * MAX_SOURCE_BYTES;

export function tooLarge(name: string): Error {
  return new Error(`${name} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
}

/** Reads to the limit and no further, since a path may be a pipe or a device without an end. */
export function readLimited(path: string): Uint8Array {
  const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
  let size = 0;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let read = 1; read > 0 && size < buffer.length; size += read) {
      read = readSync(descriptor, buffer, size, buffer.length - size, null);
    }
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${resolve(path)}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  if (size > MAX_FILE_BYTES) throw tooLarge(path);
  return Buffer.from(buffer.subarray(0, size));
}

function expandHome(path: string): string {
  if (!path.startsWith('~')) return path;
  if (!/^~(\/|$)/.test(path)) throw new Error(`Only your own home directory can be expanded, not that in ${path}.`);
  return join(homedir(), path.slice(1));
}

/** As in Nomad, paths start from the working directory, not from the job file. */
export const localFiles: Files = {
  read: (path) => readLimited(expandHome(path)),
  exists(path) {
    const stats = statSync(expandHome(path), { throwIfNoEntry: false });
    if (stats && !stats.isFile()) throw new Error(`${path} is not a regular file.`);
    return stats !== undefined;
  },
  glob: (directory, pattern) => globSync(pattern, { cwd: resolve(directory), dot: true, expandDirectories: false }),
  absolute: (path) => resolve(path),
  expandHome,
};
