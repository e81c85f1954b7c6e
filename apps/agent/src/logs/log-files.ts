// A log is the files `<log>.0`, `<log>.1`, ... Only the last grows, and the first ones are deleted as it rotates.
import { appendFileSync, readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf } from '#libs/errors';

/** In order. */
export function logIndexes(log: string): number[] {
  const prefix = `${basename(log)}.`;
  let names: string[];
  try {
    names = readdirSync(dirname(log));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
  return names
    .filter((name) => name.startsWith(prefix) && /^\d+$/.test(name.slice(prefix.length)))
    .map((name) => Number(name.slice(prefix.length)))
    .sort((a, b) => a - b);
}

/** The file that a new run goes on writing. It is created if need be. */
export function currentLogIndex(log: string): number {
  const index = logIndexes(log).at(-1) ?? 0;
  appendFileSync(`${log}.${index}`, '');
  return index;
}
