import { delimiter, dirname } from 'node:path';
import { droverScript } from '../installation.js';
import { DEV_CHILD_VARIABLE } from '../service/lifetime.js';
import type { Dev } from './context.js';

interface DroverChild {
  readonly name: string;
  readonly command: string;
  readonly flags?: Readonly<Record<string, string | number | readonly string[] | undefined>>;
  readonly variables?: Readonly<Record<string, string>>;
}

/** Runs a `drover` subcommand under dev's supervision, and resolves when it is up. */
export function startDroverChild(dev: Dev, { name, command, flags, variables }: DroverChild): Promise<void> {
  const given = Object.entries({ ...flags, 'log-level': dev.flags.logLevel });
  const args = given.flatMap(([flag, value]) => [value ?? []].flat().flatMap((item) => [`--${flag}`, String(item)]));
  // Our own DROVER_* settings, such as the port, are not meant for the child.
  const inherited = Object.entries(process.env).filter(([variable]) => !variable.startsWith('DROVER_'));
  // So that a task can run `node`, as the example does, however dev was started.
  const PATH = [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
  return dev.supervisor.start({
    name,
    command: process.execPath,
    args: [droverScript, command, ...args],
    env: { ...Object.fromEntries(inherited), ...variables, PATH, [DEV_CHILD_VARIABLE]: '1' },
    logFile: dev.directory.logFile(name),
    stopSignal: 'SIGTERM',
  });
}
