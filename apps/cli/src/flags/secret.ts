import { readFileSync, statSync } from 'node:fs';
import type { NamedFile } from '#libs/transport';
import { messageOf } from '#libs/errors';

/** A larger file was named by mistake. */
const MAX_PASSWORD_BYTES = 4096;

/** Takes a variable out of the environment, so that no script or task inherits it. */
export function takeVariable(name: string): string | undefined {
  const value = process.env[name];
  delete process.env[name];
  return value || undefined;
}

/** A password has no flag of its own, since anyone can read a command line. */
export function passwordFrom({ setting, path }: NamedFile, variable: string): string | undefined {
  const given = takeVariable(variable);
  if (given && path) throw new Error(`Give ${setting} or set ${variable}, not both.`);
  if (!path) return given;
  try {
    if (statSync(path).size > MAX_PASSWORD_BYTES) throw new Error(`it is larger than ${MAX_PASSWORD_BYTES} bytes`);
    const password = readFileSync(path, 'utf8').replace(/\r?\n$/, '');
    if (!password) throw new Error('it is empty');
    return password;
  } catch (error) {
    throw new Error(`Cannot use ${setting} (${path}): ${messageOf(error)}.`);
  }
}
