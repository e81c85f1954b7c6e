import { resolve } from 'node:path';
import { isExecutable } from '../dev/programs.js';
import { Flag } from './flag.js';
import { durationMs, Expected, type Parse } from './values.js';

export interface ScriptFlags {
  readonly createScript?: string;
  readonly listScript?: string;
  readonly deleteScript?: string;
  /** In milliseconds. */
  readonly scriptTimeout: number;
}

const script: Parse<string> = (text) => {
  if (isExecutable(text)) return resolve(text);
  throw new Expected('the path of an executable file');
};

export const scriptFlags = [
  new Flag('--create-script <file>', "the command provider's script that makes a machine", script),
  new Flag('--list-script <file>', "the command provider's script that lists the machines", script),
  new Flag('--delete-script <file>', "the command provider's script that deletes a machine", script),
  new Flag('--script-timeout <duration>', 'a script that runs this long is killed', durationMs('1s', '1h'), {
    fallback: '2m',
  }),
];

/** Undefined if the `command` provider is not enabled. */
export function scriptsOf(flags: ScriptFlags): Record<'create' | 'list' | 'delete', string> | undefined {
  const { createScript: create, listScript: list, deleteScript } = flags;
  if (create && list && deleteScript) return { create, list, delete: deleteScript };
  if (!create && !list && !deleteScript) return undefined;
  throw new Error('The command provider needs all of --create-script, --list-script and --delete-script.');
}
