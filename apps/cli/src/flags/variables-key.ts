import { randomBytes, randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../service/lifetime.js';
import { Flag } from './flag.js';

/** It has no flag, since anyone can read a command line. */
export const KEY_VARIABLE = 'DROVER_VARIABLES_KEY';
const KEY_BYTES = 32;
/** A larger file was named by mistake. */
const MAX_KEY_FILE_BYTES = 4096;

export interface VariablesKeyFlags {
  readonly variablesKeyFile?: string;
  readonly createVariablesKey?: boolean;
}

export const variablesKeyFileFlag = new Flag(
  '--variables-key-file <file>',
  `the key that encrypts variables; or put the key itself in ${KEY_VARIABLE}`,
  (path) => resolve(path),
);

/** Of two processes that make it at once, both end up with the first one's key. */
function createKeyFile(path: string): void {
  const draft = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, `${randomBytes(KEY_BYTES).toString('base64')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
  const directory = openSync(dirname(path), 'r');
  fsyncSync(directory);
  closeSync(directory);
}

function readKeyFile(path: string, creates: boolean): string {
  try {
    if (creates && !existsSync(path)) createKeyFile(path);
    if (statSync(path).size > MAX_KEY_FILE_BYTES) throw new Error(`it is larger than ${MAX_KEY_FILE_BYTES} bytes`);
    const bytes = readFileSync(path);
    // Text is the same key here as in the environment. Raw bytes would not survive being read as text.
    const text = bytes.toString();
    return text.includes('\ufffd') ? bytes.toString('base64') : text;
  } catch (error) {
    throw new Error(`Cannot use ${path} as the variables' key: ${messageOf(error)}`);
  }
}

function checked(key: string, source: string): string {
  if (key.trim().length >= KEY_BYTES) return key.trim();
  throw new Error(
    `The key in ${source} must have at least ${KEY_BYTES} characters. Make one with: openssl rand -base64 32`,
  );
}

/** The key that was given, or else the one in `ownFile`, which is made if need be. */
export function variablesKeyOf(flags: VariablesKeyFlags, ownFile?: string): string | undefined {
  const { variablesKeyFile: file, createVariablesKey: creates = false } = flags;
  const given = process.env[KEY_VARIABLE];
  // So that no script or task inherits it.
  delete process.env[KEY_VARIABLE];
  if (given && file) throw new Error(`Give --variables-key-file or set ${KEY_VARIABLE}, not both.`);
  if (given) return checked(given, KEY_VARIABLE);
  if (file) return checked(readKeyFile(file, creates), file);
  if (creates) throw new Error('--create-variables-key needs --variables-key-file.');
  return ownFile && checked(readKeyFile(ownFile, true), ownFile);
}
