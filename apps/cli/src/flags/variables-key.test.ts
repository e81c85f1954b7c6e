import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { addKeyTo, KEY_VARIABLE, variablesKeysOf } from './variables-key.js';

const directory = mkdtempSync(join(tmpdir(), 'drover-key-'));
afterAll(() => rmSync(directory, { recursive: true }));

test('a key is made once, for its owner alone, and only when asked for', () => {
  const variablesKeyFile = join(directory, 'made');
  expect(variablesKeysOf({})).toBeUndefined();
  expect(() => variablesKeysOf({ variablesKeyFile })).toThrow('Cannot use');
  const keys = variablesKeysOf({ variablesKeyFile, createVariablesKey: true })!;
  const [first] = keys.read();
  expect(variablesKeysOf({}, variablesKeyFile)?.read()).toEqual([first]);
  addKeyTo(variablesKeyFile);
  expect(keys.read()).toEqual([first, expect.stringMatching(/^.{44}$/)]);
  expect([readdirSync(directory), statSync(variablesKeyFile).mode & 0o777]).toEqual([['made'], 0o600]);
});

test('a key in the environment is taken out of it, and a short one is refused', () => {
  process.env[KEY_VARIABLE] = `${'k'.repeat(32)}\n`;
  expect([variablesKeysOf({})?.read(), process.env[KEY_VARIABLE]]).toEqual([['k'.repeat(32)], undefined]);
  writeFileSync(join(directory, 'short'), 'short');
  expect(() => variablesKeysOf({ variablesKeyFile: join(directory, 'short') })).toThrow('at least 32 characters');
});
