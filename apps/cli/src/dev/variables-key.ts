import { join } from 'node:path';
import { variablesKeysOf, type VariablesKeys } from '../flags/variables-key.js';
import type { Dev } from './context.js';

/** Dev keeps a key of its own, unless it is given one. */
export function devVariablesKeys({ flags, directory }: Dev): VariablesKeys | undefined {
  return variablesKeysOf(flags, join(directory.path, 'variables.key'));
}
