import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { DataDirectory } from './data-directory.js';

let directory;
beforeEach(() => void (directory = new DataDirectory(mkdtempSync(join(tmpdir(), 'drover-data-')))));
afterEach(() => rmSync(directory.path, { recursive: true }));

test('a directory is bound to its region once it has a history', () => {
  directory.claimFor('embedded', 'typo');
  directory.claimFor('embedded', 'eu');
  mkdirSync(directory.history('embedded'));
  directory.claimFor('embedded', 'eu');
  expect(() => directory.claimFor('embedded', 'us')).toThrow('holds the region "eu". Give --region eu');
});

test('a history that names no region is global', () => {
  mkdirSync(directory.history('kafka'));
  expect(() => directory.claimFor('kafka', 'us')).toThrow('holds the region "global"');
});
