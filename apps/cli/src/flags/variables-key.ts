import { randomBytes, randomUUID } from 'node:crypto';
import {
  chmodSync,
  chownSync,
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '#libs/errors';
import { Flag } from './flag.js';
import { takeVariable } from './secret.js';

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
  `the keys that encrypt variables, one to a line, newest last; or put them in ${KEY_VARIABLE}`,
  (path) => resolve(path),
);

const newKey = (): string => randomBytes(KEY_BYTES).toString('base64');

function syncDirectoryOf(path: string): void {
  const directory = openSync(dirname(path), 'r');
  fsyncSync(directory);
  closeSync(directory);
}

/** Of two processes that make it at once, both end up with the first one's key. */
function createKeyFile(path: string): void {
  const draft = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, `${newKey()}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
  syncDirectoryOf(path);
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

/** One to a line, oldest first. */
function keysIn(text: string, source: string): string[] {
  const keys = text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  if (keys.length > 0 && keys.every((key) => key.length >= KEY_BYTES)) return keys;
  throw new Error(
    `Each key in ${source} must be a line of at least ${KEY_BYTES} characters. Make one with: openssl rand -base64 32`,
  );
}

/** Replaces the file in one step, since a running API may read it at any moment. */
export function addKeyTo(given: string): void {
  const keys = [...keysIn(readKeyFile(given, false), given), newKey()];
  const text = keys.map((key) => `${key}\n`).join('');
  if (Buffer.byteLength(text) > MAX_KEY_FILE_BYTES)
    throw new Error(`${given} is full. Remove the keys that are no longer needed.`);
  const path = realpathSync(given);
  const { mode, uid, gid } = statSync(path);
  const draft = `${path}.${randomUUID()}`;
  try {
    writeFileSync(draft, text, { mode: 0o600, flush: true });
    chownSync(draft, uid, gid);
    chmodSync(draft, mode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  syncDirectoryOf(path);
}

export interface VariablesKeys {
  /** Undefined if they came from the environment. */
  readonly file: string | undefined;
  /** Oldest first. It reads the file anew each time. */
  readonly read: () => string[];
}

/** The keys that were given, or else those in `ownFile`, which is made if need be. */
export function variablesKeysOf(flags: VariablesKeyFlags, ownFile?: string): VariablesKeys | undefined {
  const { variablesKeyFile, createVariablesKey: creates = false } = flags;
  const given = takeVariable(KEY_VARIABLE);
  if (given && variablesKeyFile) throw new Error(`Give --variables-key-file or set ${KEY_VARIABLE}, not both.`);
  if (given) {
    const keys = keysIn(given, KEY_VARIABLE);
    return { file: undefined, read: () => keys };
  }
  if (creates && !variablesKeyFile) throw new Error('--create-variables-key needs --variables-key-file.');
  const file = variablesKeyFile ?? ownFile;
  if (!file) return undefined;
  keysIn(readKeyFile(file, creates || !variablesKeyFile), file);
  return { file, read: () => keysIn(readKeyFile(file, false), file) };
}
