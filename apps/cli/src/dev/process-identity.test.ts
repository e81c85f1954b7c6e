import { spawn } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { endProcess, identify, isAlive } from './process-identity.js';

test('only the recorded process is ended, never a later one with its pid', async () => {
  const child = spawn('sleep', ['600']);
  try {
    const identity = identify(child.pid);
    await endProcess({ pid: child.pid, started: 'long-ago' }, 'SIGTERM');
    expect(isAlive(identity)).toBe(true);
    await endProcess(identity, 'SIGTERM');
    expect(isAlive(identity)).toBe(false);
  } finally {
    child.kill('SIGKILL');
  }
});
