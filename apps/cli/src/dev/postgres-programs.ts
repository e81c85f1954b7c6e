import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { findOnPath, isExecutable } from './programs.js';

/** Debian keeps each major version's server programs here, off the PATH. */
const DEBIAN_VERSIONS = '/usr/lib/postgresql';

const holdsServer = (directory: string): boolean =>
  ['initdb', 'postgres'].every((name) => isExecutable(join(directory, name)));

function debianDirectories(): string[] {
  if (!existsSync(DEBIAN_VERSIONS)) return [];
  const newestFirst = readdirSync(DEBIAN_VERSIONS).sort((a, b) => Number(b) - Number(a));
  return newestFirst.map((version) => join(DEBIAN_VERSIONS, version, 'bin'));
}

/** The directory that holds `initdb` and `postgres`: `DROVER_POSTGRES_BIN`, the PATH's, or Debian's newest. */
export function findPostgres(): string {
  const chosen = process.env.DROVER_POSTGRES_BIN;
  if (chosen) {
    if (holdsServer(chosen)) return resolve(chosen);
    throw new Error(`DROVER_POSTGRES_BIN is ${chosen}, which does not hold the programs initdb and postgres.`);
  }
  const onPath = findOnPath('postgres');
  const found = [...(onPath ? [dirname(realpathSync(onPath))] : []), ...debianDirectories()].find(holdsServer);
  if (found) return found;
  throw new Error(
    'Postgres was not found. Install it (Debian: apt install postgresql; macOS: brew install postgresql), ' +
      'or set DROVER_POSTGRES_BIN to the directory that holds initdb and postgres.',
  );
}
