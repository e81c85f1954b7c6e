import { describe, expect, test } from '@jest/globals';
import { versionOf } from '../job/lookup.js';
import { parseJob } from '../jobspec/index.js';
import { captureState, encodeImage } from '../state/snapshot.js';
import { Cluster, HOUR, registerNode, service, throughSnapshot } from '../testing/index.js';
import { importedShapes } from './lookup.js';
import { parseImport } from './request.js';
import { importBatches, previewImport, verdictsOf } from './run.js';
import { EXPORTS, OLD_DOCUMENTS } from './testing/samples.js';

const [job, node, alloc] = ['job', 'node', 'allocation'].map((type) => OLD_DOCUMENTS[type][0].nomad);
const old = { Jobs: [job], Nodes: [node], Allocations: [{ ...alloc, Job: job }] };

function batches(cluster, body, start = false) {
  return importBatches(parseImport(body).request, () => ({ state: cluster.state, region: 'global', start }));
}

function load(cluster, body, start = false) {
  const verdicts = [];
  for (const batch of batches(cluster, body, start)) verdicts.push(...verdictsOf(batch, cluster.send(batch.command)));
  return verdicts;
}

const statuses = (verdicts) => verdicts.map(({ status }) => status);
const rows = ({ state }) => [...encodeImage(captureState(state))].filter((line) => line.includes('"row"'));
const specOf = (nomad) => parseJob(nomad, { region: 'global' }).spec;
const ownCopies = (cluster) => cluster.allocations().filter(({ imported }) => !imported);

test("a job's missing namespace and pool are created with a warning, unless the job or they were refused", () => {
  const cluster = new Cluster();
  const body = {
    NodePools: [{ Name: 'odd', SchedulerConfiguration: { SchedulerAlgorithm: 'odd' } }],
    Namespaces: [{ Name: 'ml' }],
    Jobs: [
      { ...job, Namespace: 'team', NodePool: 'gpu' },
      { ...job, Namespace: 'ml' },
      { ...job, NodePool: 'odd' },
      { ID: 'empty', Namespace: 'unused' },
    ],
  };
  const verdicts = load(cluster, body);
  const implied = verdicts.filter(({ warnings }) => warnings.some((warning) => warning.includes('is created')));
  expect(implied.map(({ name, status }) => `${name} ${status}`)).toEqual(['gpu imported', 'team imported']);
  expect(cluster.state.jobs.all().map(({ namespace }) => namespace)).toEqual(['team', 'ml']);
  expect(statuses(load(cluster, body))).not.toContain('imported');
});

test('the log holds what was given, and a snapshot only current shapes', () => {
  const cluster = new Cluster();
  load(cluster, { ...old, Nodes: [{ ...node, SecretID: 'hush' }] });
  const events = cluster.log.flatMap((line) => JSON.parse(line).events ?? []);
  expect(events.find(({ type }) => type === 'JobImported').job).toMatchObject({ v: 1, nomad: job });
  expect(events.find(({ type }) => type === 'NodeImported').node).toEqual({ v: 1, nomad: node });
  expect(events.find(({ type }) => type === 'AllocationImported')).toMatchObject({
    allocation: { v: 1, nomad: alloc },
    job: { v: 1, nomad: job },
  });
  expect(rows(cluster).join()).not.toMatch(/"nomad"|TaskResources/);
  expect(captureState(throughSnapshot(cluster.state))).toEqual(captureState(cluster.state));
  const { index } = cluster.state.position;
  expect(importedShapes(cluster.state)).toEqual([
    { type: 'job', version: 1, lastIndex: index },
    { type: 'node', version: 1, lastIndex: index - 1 },
    { type: 'allocation', version: 1, lastIndex: index },
  ]);
});

test.each([false, true])('a repeat changes nothing (start: %s)', (start) => {
  const cluster = new Cluster('a');
  expect(statuses(load(cluster, old, start))).toEqual(['imported', 'imported', 'imported']);
  cluster.converge();
  const before = rows(cluster);
  expect(statuses([...load(cluster, old, start), ...load(cluster, old)])).toEqual(Array(6).fill('unchanged'));
  expect(rows(cluster)).toEqual(before);
  expect(ownCopies(cluster)).toHaveLength(start ? 2 : 0);
});

test('a dry run foresees each verdict, across batches, and changes nothing', () => {
  const cluster = new Cluster('a');
  const before = rows(cluster);
  const body = { ...EXPORTS['1.11.3'], Jobs: [...EXPORTS['1.11.3'].Jobs, { ...job, Namespace: 'nowhere' }] };
  const foreseen = previewImport(cluster.state, cluster.inputs, batches(cluster, body, true));
  expect(rows(cluster)).toEqual(before);
  expect(load(cluster, body, true)).toEqual(foreseen);
});

test('a large import goes in bounded commits', () => {
  const cluster = new Cluster();
  const Allocations = Array.from({ length: 250 }, (_, at) => ({ ...alloc, ID: `a${at}`, Job: job }));
  expect([...batches(cluster, { Allocations })].map(({ subjects }) => subjects.length)).toEqual([100, 100, 50]);
  load(cluster, { Allocations });
  expect(cluster.state.allocations.all()).toHaveLength(250);
  expect(cluster.state.jobVersions.all()).toHaveLength(1);
});

describe('jobs', () => {
  test('a repeat may start what was left stopped, once; the old file then makes no version', () => {
    const cluster = new Cluster('a');
    load(cluster, old);
    expect(cluster.job()).toMatchObject({ status: 'dead', version: 0 });
    expect(statuses(load(cluster, old, true))).toEqual(['imported', 'unchanged', 'unchanged']);
    cluster.converge();
    cluster.run(specOf(job));
    expect(cluster.job()).toMatchObject({ status: 'running', version: 1 });

    cluster.send({ type: 'StopJob', namespace: 'default', jobId: 'web', purge: false, skipShutdownDelay: false });
    expect(statuses(load(cluster, { Jobs: [job] }, true))).toEqual(['unchanged']);
    expect(cluster.job().current.job.spec.Stop).toBe(true);
  });

  test('a job that is still waiting follows its source, and one that was changed here does not', () => {
    const cluster = new Cluster('a');
    load(cluster, old);
    expect(statuses(load(cluster, { Jobs: [{ ...job, Priority: 60 }] }))).toEqual(['imported']);
    cluster.run({ ...specOf(job), Priority: 70 });
    expect(load(cluster, { Jobs: [job] })).toMatchObject([
      { status: 'unchanged', note: expect.stringContaining('changed here') },
    ]);
    expect(cluster.job().current.job.spec).toMatchObject({ Priority: 70, Stop: false });
  });

  test("nothing of Drover's own is overwritten", () => {
    const cluster = new Cluster('a');
    cluster.deploy(service());
    const before = rows(cluster);
    const clashing = { Jobs: [job], Nodes: [{ ID: 'a' }], Allocations: [{ ...alloc, ID: cluster.copy().id }] };
    expect(statuses(load(cluster, clashing, true))).toEqual(['refused', 'refused', 'refused']);
    expect(rows(cluster)).toEqual(before);
  });

  test.each([
    ['stopped in Nomad', { Stop: true }],
    ['finished in Nomad', { Type: 'batch', Update: null, Status: 'dead' }],
    ['one run of another job', { Type: 'batch', Update: null, ParentID: 'cron' }],
  ])('a job that is %s is not started', (reason, fields) => {
    const cluster = new Cluster('a');
    const [verdict] = load(cluster, { Jobs: [{ ...job, ...fields }] }, true);
    expect(verdict).toMatchObject({
      status: 'imported',
      warnings: expect.arrayContaining([expect.stringContaining(reason)]),
    });
    expect(cluster.allocations()).toEqual([]);
  });

  test('one that needs Vault is refused by name, while its history and the others load', () => {
    const [group] = job.TaskGroups;
    const vault = { ...job, ID: 'vault', TaskGroups: [{ ...group, Tasks: [{ ...group.Tasks[0], Vault: {} }] }] };
    const verdicts = load(new Cluster(), {
      Jobs: [vault, job],
      Allocations: [{ ...alloc, JobID: 'vault', Job: vault }],
    });
    expect(verdicts).toMatchObject([
      { name: 'vault', status: 'refused', note: expect.stringContaining('vault is not supported') },
      { name: 'web', status: 'imported' },
      { name: alloc.ID, status: 'imported' },
    ]);
  });
});

describe('history', () => {
  test.each(['running', 'complete', 'failed', 'lost'])('a %s allocation holds no slot or room', (ClientStatus) => {
    const cluster = new Cluster('a');
    const Jobs = [{ ...job, Type: 'batch', Update: null }];
    const TaskResources = { server: { CPU: 1e6, MemoryMB: 1e6 } };
    load(cluster, { Allocations: [{ ...alloc, NodeID: 'a', ClientStatus, TaskResources, Job: Jobs[0] }] });
    const imported = cluster.state.allocations.get(alloc.ID);
    load(cluster, { Jobs }, true);
    expect(ownCopies(cluster).map(({ nodeId, previousId }) => [nodeId, previousId])).toEqual([
      ['a', null],
      ['a', null],
    ]);
    expect(cluster.state.allocations.get(alloc.ID)).toBe(imported);
  });

  test('a node takes no work, and brings its pool', () => {
    const cluster = new Cluster();
    load(cluster, { Nodes: [{ ...node, Drain: false, NodePool: 'gpu' }], Jobs: [] });
    expect(statuses(load(cluster, { Jobs: [{ ...job, NodePool: 'gpu' }] }, true))).toEqual(['imported']);
    expect(cluster.allocations()).toEqual([]);
  });

  test('two allocations keep different jobs that had the same number', () => {
    const cluster = new Cluster();
    const Allocations = [10, 20].map((Priority) => ({ ...alloc, ID: `p${Priority}`, Job: { ...job, Priority } }));
    load(cluster, { Allocations });
    const kept = cluster.state.allocations
      .all()
      .map((each) => [each.imported.jobVersion, versionOf(cluster.state, each).job.spec.Priority]);
    expect(kept).toEqual([
      [0, 10],
      [0, 20],
    ]);
  });

  test('an allocation that embeds no job shows the one of that name', () => {
    const cluster = new Cluster();
    load(cluster, { Jobs: [job], Allocations: [{ ...alloc, Job: null }] });
    expect(versionOf(cluster.state, cluster.allocations()[0]).job).toEqual(cluster.job().current.job);
  });

  test('garbage collection spares it for 30 days, and a waiting job for ever', () => {
    const cluster = new Cluster();
    load(cluster, old);
    const left = () => {
      cluster.send({ type: 'CollectGarbage' });
      return ['jobs', 'nodes', 'allocations'].map((table) => cluster.state[table].all().length);
    };
    cluster.nowMs += 29 * 24 * HOUR;
    expect(left()).toEqual([1, 1, 1]);
    cluster.nowMs += 2 * 24 * HOUR;
    expect(left()).toEqual([1, 0, 0]);
  });

  test('the first agent to register with the id of an imported node takes it over', () => {
    const cluster = new Cluster();
    load(cluster, { Nodes: [{ ID: 'a' }] });
    cluster.join('a');
    expect(cluster.node('a').status).toBe('ready');
    expect(cluster.refusalOf({ ...registerNode('a'), secretHash: 'other' }).code).toBe('forbidden');
  });
});

test.each(Object.entries(EXPORTS))('all that Nomad %s answered loads, and its job runs', (_release, body) => {
  const cluster = new Cluster('a');
  expect(load(cluster, body, true).filter(({ status }) => status === 'refused')).toEqual([]);
  expect(cluster.job().current.job.spec.TaskGroups[0].Constraints).toEqual([]);
  expect(ownCopies(cluster)).toHaveLength(2);
});
