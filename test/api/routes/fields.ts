import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import type { Stack } from '../testing/api.js';
import { jobFile } from '../testing/region.js';

/** The field names that Nomad 1.11.3 answers with, by the path of each object. `*` is the first of a list or map. */
const NOMAD_FIELDS: Record<string, Record<string, string>> = JSON.parse(
  readFileSync(new URL('../testing/nomad-fields.json', import.meta.url), 'utf8'),
);

function objectAt(answer: unknown, path: string): object {
  const steps = path === '' ? [] : path.split('.');
  return Object(
    steps.reduce((value, step) => (step === '*' ? Object.values(Object(value))[0] : Object(value)[step]), answer),
  );
}

const task = {
  Name: 'main',
  Driver: 'exec',
  Config: { command: '/bin/true' },
  Templates: [
    {
      EmbeddedTmpl: 'x',
      DestPath: 'local/x',
      ChangeMode: 'script',
      ChangeScript: { Command: 'x' },
      Wait: { Min: 1e9, Max: 2e9 },
    },
  ],
  Artifacts: [{ GetterSource: 'http://127.0.0.1/x' }],
  VolumeMounts: [{ Volume: 'data', Destination: '/data' }],
};
const check = { Type: 'http', Path: '/', Interval: 1e9, Timeout: 1e9, CheckRestart: { Limit: 2 } };
const job = jobFile('whole', {
  count: 3,
  NodePool: 'whole',
  Priority: 60,
  Update: { MaxParallel: 2 },
  Spreads: [{ Attribute: '${node.datacenter}', Weight: 50, SpreadTarget: [{ Value: 'dc1', Percent: 100 }] }],
  Affinities: [{ LTarget: '${node.class}', Operand: '=', RTarget: 'small', Weight: 10 }],
  group: {
    Constraints: [{ LTarget: '${node.class}', Operand: '!=', RTarget: 'large' }],
    Scaling: { Min: 1, Max: 3 },
    Disconnect: { LostAfter: 60e9 },
    Networks: [
      {
        Mode: 'bridge',
        DNS: { Servers: ['10.0.0.1'] },
        ReservedPorts: [{ Label: 'fixed', Value: 8080 }],
        DynamicPorts: [{ Label: 'http', To: 80 }],
      },
    ],
    Volumes: { data: { Name: 'data', Type: 'host', Source: 'data' } },
    Services: [{ Name: 'whole', Provider: 'nomad', PortLabel: 'http', Checks: [check] }],
    Tasks: [task],
  },
});

export function fields(stack: Stack): void {
  const paths: Record<string, string> = {};

  // The static port leaves room for one copy, so there is a failure to show too.
  beforeAll(async () => {
    const { api, region } = stack;
    const offer = {
      pool: 'whole',
      drivers: ['exec'],
      bridge: true,
      hostVolumes: [{ name: 'data', path: '/data', readOnly: false }],
    };
    const resources = { cpuMhz: 400, memoryMiB: 1200, diskMiB: 1000 };
    const nodeId = await region.addNode('whole-1', { ...offer, resources, nodeClass: 'small' });
    await region.addNode('whole-2', { ...offer, nodeClass: 'large', datacenter: 'dc2' });
    const { EvalID } = await api.put('jobs', { Job: job });
    const { id, deploymentId } = region.liveCopies('whole')[0]!;
    const events = [{ type: 'Started', timeMs: 1, message: 'Task started' }];
    const times = { startedAtMs: 1, finishedAtMs: null, lastRestartMs: null };
    await region.report(id, {
      tasks: [{ name: 'main', state: 'running', failed: false, restarts: 0, ...times, events }],
    });
    Object.assign(paths, {
      job: 'job/whole',
      jobs: 'jobs?prefix=whole',
      summary: 'job/whole/summary',
      scale: 'job/whole/scale',
      allocation: `allocation/${id}`,
      allocations: 'job/whole/allocations',
      node: `node/${nodeId}`,
      nodes: `nodes?prefix=${nodeId}`,
      evaluation: `evaluation/${EvalID}`,
      deployment: `deployment/${deploymentId}`,
      pools: 'node/pools',
      namespaces: 'namespaces',
    });
  });

  test.each(Object.entries(NOMAD_FIELDS))('none is missing from %s', async (name, objects) => {
    const answer = await stack.api.read(paths[name]!);
    const missing = Object.entries(objects).flatMap(([path, names]) =>
      names
        .split(' ')
        .filter((field) => !(field in objectAt(answer, path)))
        .map((field) => `${path}.${field}`),
    );
    expect(missing).toEqual([]);
  });

  test('they say why a node was chosen, and why the other copies found none', async () => {
    const { NodeID, Metrics, Resources } = await stack.api.read(paths.allocation!);
    const search = { NodePool: 'whole', NodesInPool: 2, NodesAvailable: { dc1: 1, dc2: 1 } };
    const Scores = { binpack: 0.25, 'job-anti-affinity': 0, 'node-affinity': 1, 'allocation-spread': 1 };
    expect(Metrics).toMatchObject({ ...search, ScoreMetaData: [{ NodeID, Scores, NormScore: 0.75 }] });
    expect(Resources.MemoryMaxMB).toBe(300);
    expect(await stack.api.read(paths.evaluation!)).toMatchObject({
      FailedTGAllocs: { web: { ...search, ClassFiltered: { large: 1 }, ClassExhausted: { small: 1 } } },
      PlanAnnotations: { DesiredTGUpdates: { web: { Place: 3, Ignore: 0 } } },
      QueuedAllocations: { web: 2 },
    });
    expect((await stack.api.read(paths.deployment!)).EvalPriority).toBe(60);
  });

  test.each([
    ['PUT', 'jobs', { Job: job }, { KnownLeader: false, LastContact: 0, NextToken: '' }],
    ['PUT', 'job/whole/plan', { Job: job }, {}],
    ['PUT', 'job/whole/versions/first/tag', {}, { KnownLeader: false, LastContact: 0, NextToken: '' }],
    ['DELETE', 'job/whole/versions/first/tag', undefined, { KnownLeader: false, Name: '', TaggedTime: 0 }],
    ['GET', 'job/whole/versions', undefined, { KnownLeader: true, LastContact: 0, NextToken: '' }],
    ['GET', 'evaluations/count', undefined, { KnownLeader: true }],
    ['GET', 'operator/scheduler/configuration', undefined, { KnownLeader: true }],
    ['PUT', 'search', { Prefix: 'whole', Context: 'jobs' }, { KnownLeader: true }],
  ])('%s %s repeats its headers in its body', async (method, path, body, repeated) => {
    const answer = await stack.api.send(method, path, body);
    expect(answer.json).toMatchObject({ ...repeated, Index: answer.index });
  });

  test('the largest job that is taken is taken back too', async () => {
    const groups = (count: number) =>
      Array.from({ length: count }, (_, at) => ({
        Name: `g${at}`,
        Count: 0,
        Tasks: Array.from({ length: 30 }, (_, each) => ({ Name: `t${each}`, Driver: 'x' })),
      }));
    const padded = groups(20);
    Object.assign(padded[0]!.Tasks[0]!, { Config: { pad: Array(28_000).fill(0) } });
    await stack.api.put('jobs', { Job: { ID: 'largest', TaskGroups: padded } });
    const Job = await stack.api.read('job/largest');
    expect(await stack.api.put('jobs', { Job })).toMatchObject({ JobModifyIndex: Job.JobModifyIndex });
    await stack.region.purge('largest');
  });

  test('a job with all of them is taken back as the same job, without a warning', async () => {
    const Job = await stack.api.read('job/whole');
    expect(Job.Update).toMatchObject({ MaxParallel: 2, Stagger: 30e9 });
    expect(await stack.api.put('jobs', { Job })).toMatchObject({ Warnings: '', JobModifyIndex: Job.JobModifyIndex });
    await stack.region.purge('whole');
  });
}
