import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { expect } from '@jest/globals';
import { until } from '../../testing/bench.js';
import type { TestNode } from './node.js';

/** What every driver does for a running task whose `env` has `WORD = "a b"`. */
export async function expectExecAndStats(node: TestNode, allocId: string): Promise<void> {
  const { run, exec, start } = await node.adopt(allocId);
  expect(await exec('cat; echo "$WORD" >&2; exit 3', 'in')).toEqual({ out: 'in', err: 'a b\n', status: 3 });

  const script =
    'until [ "$(stty size)" = "24 80" ]; do sleep 0.05; done 2>&-; echo ready; read -r line; stty size; exit 4';
  const session = await start(script, { terminal: { rows: 24, columns: 80 } });
  let screen = '';
  session.stdout.on('data', (data) => (screen += String(data)));
  await until(() => screen.includes('ready'));
  await session.resize({ rows: 50, columns: 132 });
  session.stdin.write('\n');
  expect(await session.exited).toBe(4);
  await until(() => screen.includes('50 132'));

  // A raw_exec task sees every process of the machine, other tests' too.
  const seconds = randomInt(1e6, 1e7);
  for (const awaitsOutput of [false, true]) {
    const timeout = new AbortController();
    const stuck = await start(`${awaitsOutput ? 'echo;' : ''} exec sleep ${seconds}`, { abort: timeout.signal });
    if (awaitsOutput) await once(stuck.stdout, 'data');
    timeout.abort();
    await expect(stuck.exited).rejects.toBeDefined();
  }
  const count = `cat /proc/[0-9]*/cmdline | tr "\\0" " " | grep -c "slee[p] ${seconds}"`;
  await until(async () => (await exec(count)).out === '0\n');

  expect((await run.stats())!.memoryBytes).toBeGreaterThan(10_000);
}
