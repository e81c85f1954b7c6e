import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { preferably, freePort, startCluster, until } from '../support/cluster.js';
import { job, worker } from './testing/job-files.js';
import { nodesOf, Operator } from './testing/operator.js';

const DONE = { code: 0 };
const refusal = (cause) => ({ code: 1, stderr: expect.stringMatching(cause) });

const GPU_POOL = 'node_pool "gpu" {\n scheduler_config { scheduler_algorithm = "spread" }\n }';
const ML_NAMESPACE = 'name = "ml"\nnode_pool_config {\n default = "gpu"\n allowed = []\n }';

// The tests tell one story, in order. `us` is the authority, and only `eu` has nodes.
describe.each(preferably('kafka'))('two regions on the %s stack', (stack) => {
  const [us, eu] = [new Operator(), new Operator()];
  const replication = () => eu.cluster.get('/v1/replication');

  /** From a file, since the CLI's `namespace apply -` crashes before it sends anything. */
  async function apply({ cluster }, hcl, ...what) {
    const file = join(cluster.directory, 'applied.hcl');
    await writeFile(file, hcl);
    return cluster.nomad(...what, 'apply', file);
  }

  /** Starts an agent in `eu` for a pool that does not exist, and resolves once its node waits for that. */
  async function addWaitingNode(nodePool) {
    const ready = eu.cluster.addAgent({ nodePool, name: `${nodePool}-1` });
    ready.catch(() => undefined);
    const node = await until(async () => (await eu.cluster.nodes()).find(({ NodePool }) => NodePool === nodePool));
    expect(node.Status).toBe('initializing');
    return { id: node.ID, ready };
  }

  beforeAll(async () => {
    const ports = { us: await freePort(), eu: await freePort() };
    const peers = Object.entries(ports).map(([name, port]) => `--peer=${name}=http://127.0.0.1:${port}`);
    const starts = Object.entries({ us, eu }).map(async ([name, operator]) => {
      const flags = [`--region=${name}`, '--authoritative-region=us', ...peers];
      operator.cluster = await startCluster(stack, { nodes: 0, port: ports[name], flags });
    });
    await Promise.allSettled(starts);
    await Promise.all(starts);
    await until(async () => (await replication()).CaughtUp && us.cluster.get('/v1/status/leader'));
  });

  afterAll(() => Promise.all([us.cluster?.stop(), eu.cluster?.stop()]));

  test('each region knows the other', async () => {
    expect(await us.cluster.get('/v1/regions')).toEqual(['eu', 'us']);
    expect(await eu.nomad('server', 'members')).toMatch(/\.eu .* alive +true .* eu\n.*\.us .* alive +true .* us\n/);
    expect(await eu.cluster.nomad('job', 'status', '-region=mars')).toMatchObject(refusal(/No path to region/));
  });

  test('a node waits for its pool, which is made in the authority and then cannot be deleted', async () => {
    const { id, ready } = await addWaitingNode('gpu');
    expect(await eu.nomad('node', 'status', id)).toContain('create "gpu" in region "us"');
    expect(await apply(us, GPU_POOL, 'node', 'pool')).toMatchObject(DONE);
    await ready;
    expect(await eu.nomad('node', 'pool', 'info', 'gpu')).toMatch(/Scheduler Algorithm += spread/);
    expect(await us.cluster.nomad('node', 'pool', 'delete', 'gpu')).toMatchObject(refusal(/nodes .* region "eu"/));
  });

  test("a namespace is written through either region, and decides its jobs' pools", async () => {
    expect(await apply(eu, ML_NAMESPACE, 'namespace')).toMatchObject(DONE);
    expect(await us.nomad('namespace', 'status', 'ml')).toMatch(/Default += gpu/);
    await eu.run(job('train', worker()), '-namespace=ml', '-detach');
    expect(await eu.nomad('job', 'status', '-namespace=ml', 'train')).toMatch(/Node Pool += gpu/);
    const astray = job('astray', 'namespace = "ml"', 'node_pool = "default"', worker());
    expect(await eu.cluster.runJob(astray)).toMatchObject(refusal(/does not allow/));
    expect(await us.cluster.nomad('namespace', 'delete', 'ml')).toMatchObject(refusal(/train.* region "eu"/));
  });

  test('a job is run, and its log followed, from the other region', async () => {
    const script = 'echo hello from $NOMAD_REGION; exec sleep 3600';
    await us.run(job('far', 'region = "eu"', 'node_pool = "gpu"', worker({ script })));
    expect(await us.nomad('job', 'status', '-region=eu')).toMatch(/^far /m);
    expect(await us.cluster.get('/v1/jobs')).toEqual([]);

    const [{ ID }] = await eu.untilRunning('far', 1);
    const log = await us.cluster.request(`/v1/client/fs/logs/${ID}?region=eu&task=main&type=stdout&follow&plain`);
    const reader = log.body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe('hello from eu\n');
    await reader.cancel();
    expect(await us.nomad('alloc', 'logs', '-region=eu', '-stdout', ID)).toBe('hello from eu\n');
  });

  test('while the authority is down the other region schedules and shows its lag, and then catches up', async () => {
    await us.cluster.halt();
    await until(async () => /ECONNREFUSED/.test((await replication()).Error));
    const { LagMs } = await replication();
    const pool = 'node_pool "late" {}';
    expect(await apply(eu, pool, 'node', 'pool')).toMatchObject(refusal(/503 .*authoritative region "us"/));
    const [{ ready }] = await Promise.all([
      addWaitingNode('late'),
      eu.run(job('alone', 'node_pool = "gpu"', worker())),
    ]);
    expect(nodesOf(await eu.untilRunning('alone', 1))).toEqual(['gpu-1']);
    expect((await replication()).LagMs).toBeGreaterThan(LagMs);

    await us.cluster.resume();
    expect(await apply(us, pool, 'node', 'pool')).toMatchObject(DONE);
    await ready;
    await until(async () => (await replication()).LagMs === 0);
  });
});
