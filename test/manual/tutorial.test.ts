import { spawn } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { type Cluster, startCluster, until } from '../support/cluster.js';
import type { DevRunner } from '../support/dev-runner.js';
import { checkout } from '../support/drover-process.js';
import { CTRL_C, differences, type Step, stepsOf } from './transcript.js';

/** A reader takes a while to type, and looks again if it is too early. What changes something gets one try. */
const ONLY_LOOKS = /^drover (\w+ status|service info|logs|why|history|node drain --dry-run)\b/;
const LOOK_AGAIN_MS = 500;

let cluster: Cluster;
let visitor: ReturnType<typeof shell> | undefined;

// What `npm start` runs, on a port and a directory of its own, and without building under the other tests.
beforeAll(async () => void (cluster = await startCluster('embedded', { flags: ['--example'] })));
afterAll(async () => {
  visitor?.child.kill();
  await cluster?.stop();
});

function shell(script: string) {
  const env = { PATH: process.env.PATH, DROVER_ADDR: cluster.url };
  const child = spawn('sh', ['-c', script], { cwd: checkout, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const run = { child, output: '', exited: new Promise<number | null>((resolve) => child.once('close', resolve)) };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (run.output += text));
  return run;
}

function check({ command, shown, exitCode }: Step, output: string, code: number | null = 0): true {
  const wrong = [...differences(shown, output), ...(code === exitCode ? [] : [`exited with ${code}`])];
  if (wrong.length > 0) throw new Error(`$ ${command}\n${output}\n${wrong.join('\n')}`);
  return true;
}

test('the tutorial prints what its page shows', async () => {
  const [start, alias, ...steps] = stepsOf('docs/tutorial.md');
  expect([start?.command, alias?.command]).toEqual(['npm start', expect.stringMatching(/^alias drover=/)]);
  await until(() => check(start!, (cluster.runner as DevRunner).process!.output));

  for (const step of steps) {
    const type = async () => {
      const run = shell(`${alias!.command}\n${step.command}`);
      const code = await run.exited;
      return check(step, run.output, code);
    };
    if (step.command === 'node examples/visitor.mjs') {
      visitor = shell(`exec ${step.command}`);
      await until(() => check(step, visitor!.output));
    } else if (step.command === CTRL_C) {
      await until(() => /from node-[23]/.test(visitor!.output));
      visitor!.child.kill('SIGINT');
      const code = await visitor!.exited;
      check(step, visitor!.output, code);
    } else if (ONLY_LOOKS.test(step.command)) await until(type, { what: step.command, pollMs: LOOK_AGAIN_MS });
    else await type();
  }
  expect(visitor?.output).toMatch(/ visits, 0 failed/);
});

test('output that differs from the page is noticed', () => {
  expect(differences('0b03dc09  healthy', '16:31:35 5fc00f28 healthy\n')).toEqual([]);
  expect(differences('healthy\n...', 'unhealthy')).toEqual(['not printed: healthy']);
  expect(differences('Hello', 'Hello\nFailed')).toEqual(['not on the page: Failed']);
});
