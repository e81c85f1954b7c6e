import { decodeFile, HclError, type Source } from '#libs/jobspec';
import { warn } from '../terminal/output.js';
import { readInput } from './read.js';

export function sourceOf(name: string, bytes: Uint8Array): Source {
  const { source, warning } = decodeFile(name, bytes);
  if (warning) warn(`Warning: ${warning}`);
  return source;
}

/** A file, or standard input for `-`. */
export async function readSource(path: string): Promise<Source> {
  return sourceOf(path === '-' ? 'stdin' : path, await readInput(path));
}

export function withExcerpt(error: unknown): never {
  throw error instanceof HclError ? new Error(error.withExcerpt) : error;
}
