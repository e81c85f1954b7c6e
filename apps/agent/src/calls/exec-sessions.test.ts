import { expect, test } from '@jest/globals';
import { Wakeup } from '../allocation/wakeup.js';
import type { Execution } from '../drivers/index.js';
import { execute } from '../drivers/process/execute.js';
import { ExecSessions } from './exec-sessions.js';

const LEASE_MS = 200;

test('a command is killed when nothing has been heard of its client for a lease', async () => {
  let execution!: Promise<Execution>;
  const run = { exec: (request) => (execution = execute(request.command, {}, '/', request)) };
  const task = { run, isUp: true, host: { wakeup: new Wakeup(new AbortController().signal) } };
  const sessions = new ExecSessions(LEASE_MS);
  await sessions.start(task, { execId: 'x', command: ['/bin/sleep', '3600'], terminal: null });
  await expect(execution.then(({ exited }) => exited)).rejects.toThrow('aborted');
  expect(await sessions.answer({ method: 'readExec', execId: 'x' })).toMatchObject({ code: 'not-found' });
});
