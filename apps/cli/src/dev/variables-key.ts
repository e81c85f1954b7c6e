import { join } from 'node:path';
import { variablesKeyOf } from '../flags/variables-key.js';
import type { Dev } from './context.js';

/** Dev keeps a key of its own, unless it is given one. */
export function devVariablesKey({ flags, directory }: Dev): string | undefined {
  return variablesKeyOf(flags, join(directory.path, 'variables.key'));
}
