// A new PGlite spends seconds in initdb. Tests that are not about a first start copy one that has done so.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { cp, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pino } from 'pino';
import type { DatabaseLocation } from '#libs/projections';
import { Pglite } from '../../libs/projections/src/database/pglite.js';
import { checkout } from './drover-process.js';

/** It has no tables of Drover's, so only these decide what it holds. */
const MADE_FROM = [
  'node_modules/@electric-sql/pglite/package.json',
  'libs/projections/src/database/pglite.ts',
  'libs/projections/src/database/pglite-worker.ts',
];

async function template(): Promise<string> {
  const hash = createHash('sha256');
  for (const file of MADE_FROM) hash.update(readFileSync(join(checkout, file)));
  const directory = join(checkout, 'dist', `.pglite-${hash.digest('hex').slice(0, 12)}`);
  if (existsSync(directory)) return directory;
  const staging = await mkdtemp(`${directory}-`);
  try {
    await (await Pglite.start(staging, pino({ level: 'silent' }), new AbortController().signal)).close();
    await rename(staging, directory);
  } catch (error) {
    await rm(staging, { recursive: true, force: true });
    if (!existsSync(directory)) throw error; // Else another worker was first.
  }
  return directory;
}

/** Leaves a server, or a PGlite that has been used, as it is. */
export async function skipInitdb(location: DatabaseLocation): Promise<void> {
  if (!('directory' in location) || existsSync(join(location.directory, 'pglite'))) return;
  await cp(await template(), location.directory, { recursive: true });
}
