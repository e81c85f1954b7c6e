import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { runProgram } from '../../../apps/cli/src/dev/programs.js';
import { checkout } from '../../support/drover-process.js';
import { commandLinesWith } from '../../support/processes.js';
import { operatorOf } from '../testing/operator.js';
import { Fleet, memberIds, pool, specOf, webJob } from './fleet.js';

const script = (call) => join(checkout, 'examples/command-provider', call);

// On a busy machine a healthy member may be replaced too, so nothing here counts on one staying.
export function deaths(stack) {
  const machines = join(tmpdir(), `drover-machines-${randomUUID()}`);
  beforeAll(() => mkdirSync(machines));
  const env = { EXAMPLE_MACHINES: machines };
  const scripts = ['create', 'list', 'delete'].map((call) => `--${call}-script=${script(call)}`);
  const operator = operatorOf(stack, { nodes: 0, flags: ['--node-timeout=5s', ...scripts], env });
  const fleet = new Fleet(operator);
  afterAll(async () => {
    for (const DROVER_MEMBER_ID of readdirSync(machines)) {
      await runProgram({ command: script('delete'), args: [], env: { ...process.env, ...env, DROVER_MEMBER_ID } });
    }
    rmSync(machines, { recursive: true });
  });

  test('replaces a member whose agent died, and ends the task that it left', async () => {
    await fleet.converge(specOf(pool('blue', 1)));
    await operator.run(webJob('orphan', {}), '-detach');
    await operator.untilRunning('orphan', 1);
    const [victim] = memberIds(await fleet.untilConverged());

    process.kill(JSON.parse(readFileSync(join(fleet.directory, victim, 'machine.json'), 'utf8')).agent.pid, 'SIGKILL');

    await fleet.until((status) => status.Converged && !memberIds(status).includes(victim));
    expect(commandLinesWith(victim)).toEqual([]);
    const [copy] = await operator.untilRunning('orphan', 1);
    expect(copy.NodeName).not.toContain(victim.slice(0, 8));
  });

  test("runs the example's scripts, and reports a machine that it did not make", async () => {
    mkdirSync(join(machines, 'hand-made'));

    const [id] = memberIds(await fleet.startFrom(specOf(pool('cloud', 1, { Provider: 'command' }))));
    expect(commandLinesWith(`--member-id=${id}`)).toHaveLength(1);

    const status = await fleet.converge(specOf());
    expect(commandLinesWith(id)).toEqual([]);
    expect(readdirSync(machines)).toEqual(['hand-made']);
    expect(status.Strays).toMatchObject([{ ID: 'hand-made', Provider: 'command' }]);
  });
}
