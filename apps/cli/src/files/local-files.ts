import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Files } from '#libs/jobspec';
import { readLimited } from './read.js';

/** Loaded only for the few files that call `fileset`. */
const globber = (): typeof import('tinyglobby') => createRequire(import.meta.url)('tinyglobby');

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
  glob: (directory, pattern) =>
    globber().globSync(pattern, { cwd: resolve(directory), dot: true, expandDirectories: false }),
  absolute: (path) => resolve(path),
  expandHome,
};
