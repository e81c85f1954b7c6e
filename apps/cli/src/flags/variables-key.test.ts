import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { KEY_VARIABLE, variablesKeyOf } from './variables-key.js';

const directory = mkdtempSync(join(tmpdir(), 'drover-key-'));
afterAll(() => rmSync(directory, { recursive: true }));

test('a key is made once, for its owner alone, and only when asked for', () => {
  const variablesKeyFile = join(directory, 'made');
  expect(variablesKeyOf({})).toBeUndefined();
  expect(() => variablesKeyOf({ variablesKeyFile })).toThrow('Cannot use');
  const key = variablesKeyOf({ variablesKeyFile, createVariablesKey: true });
  expect(variablesKeyOf({}, variablesKeyFile)).toBe(key);
  expect([readdirSync(directory), statSync(variablesKeyFile).mode & 0o777]).toEqual([['made'], 0o600]);
});

test('a key in the environment is taken out of it, and a short one is refused', () => {
  process.env[KEY_VARIABLE] = `${'k'.repeat(32)}\n`;
  expect([variablesKeyOf({}), process.env[KEY_VARIABLE]]).toEqual(['k'.repeat(32), undefined]);
  writeFileSync(join(directory, 'short'), 'short');
  expect(() => variablesKeyOf({ variablesKeyFile: join(directory, 'short') })).toThrow('at least 32 characters');
});
