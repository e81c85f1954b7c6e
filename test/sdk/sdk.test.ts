// Programs written for Nomad, with its SDKs unchanged, against one `drover dev`.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { job, worker } from '../e2e/testing/job-files.js';
import { operatorOf } from '../e2e/testing/operator.js';
import { checkout } from '../support/drover-process.js';
import { goProgram, pythonProgram } from './programs.mjs';

/** Under Jest's own limit, so that a stuck program is ended and shows its output. */
const TIMEOUT_MS = 180_000;
const operator = operatorOf('embedded', { nodes: 1, flags: ['--node-timeout=2m'] });
const missing = (process.env.DROVER_TEST_WITHOUT ?? '').split(',');
const testWith = (program) => (missing.includes(program) ? test.skip : test);

/** What a program saw as it ran the job that it was given. */
async function seenBy(jobId: string, program: string, ...args: string[]) {
  const run = promisify(execFile)(program, args, { env: { NOMAD_ADDR: operator.cluster.url }, timeout: TIMEOUT_MS });
  run.child.stdin!.end(job(jobId, worker({ script: 'echo hello; exec sleep 3600' })));
  return JSON.parse((await run).stdout);
}

testWith('go')("Nomad's Go SDK", async () => {
  expect(await seenBy('gopher', await goProgram())).toEqual({
    planned: 'Added',
    event: 'JobRegistered gopher',
    log: 'hello\n',
    exit: 4,
    output: 'from Go',
    file: 'from Go',
    usesMemory: true,
    meta: 'go',
    variable: 'value',
    stopped: true,
  });
});

testWith('python')('python-nomad', async () => {
  expect(await seenBy('snake', await pythonProgram(), `${checkout}test/sdk/python/main.py`)).toEqual({
    planned: 'Added',
    trigger: 'job-register',
    filtered: ['snake'],
    log: 'hello\n',
    files: ['alloc', 'main'],
    hasMemory: true,
    node: 'ready',
    variable: 'value',
    purged: true,
  });
});
