import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { identify, isAlive } from '../../apps/cli/src/dev/process-identity.js';
import { ApiClient } from '../support/api-client.js';
import { isChosen, stacks, startCluster, until } from '../support/cluster.js';
import { DevRunner } from '../support/dev-runner.js';
import { checkout, runDrover } from '../support/drover-process.js';

const exampleFile = (name) => join(checkout, 'examples', name);
const example = () => JSON.parse(readFileSync(exampleFile('web.json'), 'utf8'));

/** What each of the three copies of "web" answers. */
function answersOfWeb(api) {
  return until(async () => {
    const copies = await api.service('web');
    if (copies.length !== 3) return undefined;
    const answers = copies.map(async ({ Address, Port }) => (await fetch(`http://${Address}:${Port}`)).text());
    return (await Promise.all(answers)).sort((a, b) => a.localeCompare(b));
  });
}

/** Runs the example, changed to answer with its pid, and returns its processes. */
async function runTasks(api) {
  const job = example();
  const { args } = job.Job.TaskGroups[0].Tasks[0].Config;
  args[1] = args[1].replace(/response\.end\(.*\)\)/, 'response.end(String(process.pid)))');
  await api.put('/v1/jobs', job);
  await until(async () => (await api.get('/v1/job/web/deployment')).Status === 'successful');
  return (await answersOfWeb(api)).map((pid) => identify(Number(pid)));
}

/** Command lines of the living processes that are in dev's group or mention its directory. */
function processesOf(dev) {
  const lines = execFileSync('ps', ['-Aww', '-o', 'pgid=,state=,args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => {
    const [group, state] = line.trim().split(/\s+/);
    return (Number(group) === dev.process.pid || line.includes(dev.dataDir)) && !state.startsWith('Z');
  });
}

describe.each(stacks)('the example on the %s stack', (stack) => {
  let cluster;
  beforeAll(async () => void (cluster = await startCluster(stack)));
  afterAll(() => cluster?.stop());

  test('serves three copies, and is the same job in HCL and in JSON', async () => {
    expect(await cluster.nomad('job', 'run', exampleFile('web.nomad.hcl'))).toMatchObject({ code: 0 });
    expect(await answersOfWeb(cluster)).toEqual([0, 1, 2].map((index) => `Hello from web.web[${index}]\n`));
    expect((await cluster.put('/v1/job/web/plan', { ...example(), Diff: true })).Diff.Type).toBe('None');
  });

  const services = stack === 'embedded' ? ['api'] : ['api', 'reconciler', 'drainer', 'postgres', 'kafka'];
  test.each([...services, 'node-1'])('takes writes again after kill -9 of %s', async (name) => {
    await cluster.killService(name);
    await until(async () => (await cluster.nomad('namespace', 'apply', `after-${name}`)).code === 0);
    expect(await until(() => cluster.get(`/v1/namespace/after-${name}`))).toMatchObject({ Name: `after-${name}` });
  });

  test('takes a further agent into a new pool', async () => {
    const agent = await cluster.addAgent({ nodePool: 'edge', datacenter: 'dc2', meta: { rack: 'r=1' } });
    const node = await cluster.get(`/v1/node/${agent.id}`);
    expect(node).toMatchObject({ NodePool: 'edge', Datacenter: 'dc2', Meta: { rack: 'r=1' } });
  });
});

for (const stack of stacks.filter((name) => name !== 'compose')) {
  describe(`drover dev on the ${stack} stack`, () => {
    let directory, dev, api;
    const devWith = async (nodes, flags) => {
      dev = new DevRunner(stack, join(directory, 'a data, dir'), await freePort(), nodes, flags);
      api = new ApiClient(dev.url);
    };
    beforeEach(() => void (directory = mkdtempSync(join(tmpdir(), 'drover-dev-'))));
    afterEach(async () => {
      await dev.stop();
      rmSync(directory, { recursive: true, force: true });
    });

    test('recovers from kill -9 of its group or of itself, adopts the tasks, and leaves nothing on Ctrl-C', async () => {
      await devWith(2);
      await dev.start();
      const tasks = await runTasks(api);
      const allocIds = async () => (await api.allocations('web')).map(({ ID }) => ID);
      const placed = await allocIds();

      await dev.crashAndRestart();
      const orphans = Object.values(dev.state.processes);
      await dev.process.signal('SIGKILL');
      expect(orphans.every(isAlive)).toBe(true);
      await dev.start();

      expect(orphans.filter(isAlive)).toEqual([]);
      expect((await answersOfWeb(api)).map((pid) => identify(Number(pid)))).toEqual(tasks);
      expect(await allocIds()).toEqual(placed);
      expect(await api.nodes()).toHaveLength(2);

      expect(await dev.process.signalGroup('SIGINT')).toBe(0);
      expect(tasks.filter(isAlive)).toEqual([]);
      expect(processesOf(dev)).toEqual([]);

      await dev.start();
      expect(await answersOfWeb(api)).toHaveLength(3);
    });

    if (!isChosen(stack, 'embedded')) return;

    test('stops in the middle of start-up, and runs the example at the first start that finishes only', async () => {
      await devWith(1, ['--example']);
      await dev.launch().until('a first child', () => Object.keys(dev.state.processes).length > 0);
      expect(await dev.process.signal('SIGTERM')).toBe(0);
      expect(processesOf(dev)).toEqual([]);

      await dev.start();
      expect(await answersOfWeb(api)).toHaveLength(3);
      expect(dev.process.output).toContain(`export NOMAD_ADDR=${dev.url}`);
      await api.delete('/v1/job/web?purge=true');
      await dev.stop();
      await dev.start();
      expect(await api.get('/v1/jobs')).toEqual([]);
    });

    test('refuses a second dev and the other stack, and starts with no job', async () => {
      await devWith(0);
      await dev.start();
      expect([await api.get('/v1/jobs'), await api.nodes()]).toEqual([[], []]);

      const second = await runDrover([...dev.args, `--port=${await freePort()}`]);
      expect(second).toEqual({
        code: 1,
        output: expect.stringContaining(`another Drover (pid ${dev.process.pid})`),
      });
      expect((await api.request('/v1/status/leader')).status).toBe(200);

      await dev.stop();
      const other = await runDrover(
        stack === 'kafka' ? dev.args.filter((arg) => arg !== '--kafka') : [...dev.args, '--kafka'],
      );
      expect(other).toEqual({ code: 1, output: expect.stringContaining(`holds the ${stack} stack`) });
    });

    test('--stop-leftovers ends what a killed dev left, tasks included', async () => {
      await devWith(1);
      await dev.start();
      const tasks = await runTasks(api);
      await dev.process.signal('SIGKILL');
      expect(await runDrover([...dev.args, '--stop-leftovers'])).toMatchObject({ code: 0 });
      expect(tasks.filter(isAlive)).toEqual([]);
      expect(processesOf(dev)).toEqual([]);
    });
  });
}
