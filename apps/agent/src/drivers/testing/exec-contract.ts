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

  const timeout = new AbortController();
  const stuck = await start('echo; exec sleep 987', { abort: timeout.signal });
  await new Promise((resolve) => stuck.stdout.once('data', resolve));
  timeout.abort();
  await expect(stuck.exited).rejects.toBeDefined();
  await until(
    async () => (await exec('cat /proc/[0-9]*/cmdline | tr "\\0" " " | grep -c "sleep 98[7]"')).out === '0\n',
  );

  expect((await run.stats())!.memoryBytes).toBeGreaterThan(10_000);
}
