import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { until } from '../../../../test/support/until.js';
import { DevRecord, readDevState } from './record.js';

const directory = mkdtempSync(join(tmpdir(), 'drover-record-'));
afterAll(() => rmSync(directory, { recursive: true }));

test('what changes while dev.json cannot be written is said once, and written later', async () => {
  const said: string[] = [];
  const record = new DevRecord(directory, (line) => said.push(line));
  symlinkSync(join(directory, 'no/such/place'), join(directory, 'dev.json.new'));
  record.setProcess('node-1', process.pid);
  record.updateWhenPossible({ ready: true });
  expect(said).toEqual([expect.stringContaining('Cannot write dev.json')]);

  rmSync(join(directory, 'dev.json.new'));
  await until(() => readDevState(directory).ready);
  expect(readDevState(directory).processes).toMatchObject({ 'node-1': { pid: process.pid } });
});
