import { describe, expect, test } from '@jest/globals';
import { follow } from '../log/follow.js';
import { decodeLogRecord } from '../log/records.js';
import { State } from '../state/state.js';
import * as kit from '../testing/index.js';
import { batch, Cluster, ManagedCluster, MINUTE, service, system } from '../testing/index.js';
import { chainOf, MAX_CHAIN_ENTRIES, type Dated } from './chain.js';
import { entriesOf } from './entries.js';
import { Scene } from './scene.js';

/** The whole history of a cluster, from its log alone. */
function historyOf({ log }: Cluster): Dated[] {
  const state = new State();
  return log.flatMap((text) => {
    const applied = follow(state, decodeLogRecord(text));
    if (!applied) return [];
    const { index, time: timeMs, actor, cause } = applied.commit;
    return entriesOf(new Scene(state, applied))().map((entry, ordinal) => ({
      ...entry,
      ordinal,
      index,
      timeMs,
      actor,
      cause,
    }));
  });
}

function chain(cluster: Cluster, { id }: { id: string }) {
  const history = historyOf(cluster);
  const inCommitOf = (subject: string, pick: (entries: Dated[]) => Dated | undefined) => {
    const deciding = history.filter(({ decides }) => decides?.includes(subject));
    return Promise.resolve(deciding.filter(({ index }) => index === pick(deciding)?.index));
  };
  const latest = (subject: string, upTo: number) =>
    inCommitOf(subject, (all) => all.findLast(({ index }) => index <= upTo));
  return chainOf({ latest, first: (subject) => inCommitOf(subject, (all) => all[0]) }, `allocations ${id}`);
}

const why = async (cluster: Cluster, alloc: { id: string }) =>
  (await chain(cluster, alloc)).entries.map(({ event }) => event).join(' ');
const words = async (cluster: Cluster, alloc: { id: string }) =>
  (await chain(cluster, alloc)).entries.map(({ summary }) => summary);

function running(options: kit.JobOptions = {}, nodes = ['a', 'b']) {
  const cluster = new Cluster(...nodes);
  cluster.deploy(service(options));
  return { cluster, first: cluster.copy() };
}

const DEPLOYED = 'DeploymentStarted JobVersionAdded';
const DRAINED = 'AllocationStopped MigrationStarted DrainSet';

describe('why an allocation was placed or stopped', () => {
  test('a registration', async () => {
    const { cluster, first } = running({}, ['a']);
    expect(await words(cluster, first)).toEqual([
      `Allocation ${first.id.slice(0, 8)} (web.app[0]) was placed on node a at job version 0`,
      `Deployment ${first.deploymentId!.slice(0, 8)} of web version 0 started`,
      'Job web was registered as version 0',
    ]);
  });

  test.each([false, true])('an update, with surge %s', async (surge) => {
    const { cluster, first } = running({ surge });
    cluster.deploy(service({ surge, release: 'two' }));
    expect(await why(cluster, first)).toBe(`AllocationStopped ${DEPLOYED}`);
    expect(await why(cluster, cluster.copy())).toBe(`AllocationPlaced ${surge ? '' : 'AllocationStopped '}${DEPLOYED}`);
    expect((await words(cluster, cluster.copy())).at(-1)).toBe('Job web was updated to version 1');
  });

  test('a promotion', async () => {
    const update = { Canary: 1 };
    const { cluster, first } = running({ update });
    cluster.deploy(service({ update, release: 'two' }));
    cluster.send(kit.promote(cluster.deployment()));
    expect(await why(cluster, first)).toBe(`AllocationStopped DeploymentPromoted ${DEPLOYED}`);
  });

  test('a failed deployment, and its automatic revert', async () => {
    const update = { AutoRevert: true };
    const { cluster } = running({ update });
    cluster.run(service({ update, release: 'two' }));
    cluster.exitStopped();
    const bad = cluster.copy();
    cluster.send(kit.failDeployment(cluster.deployment()));
    cluster.converge();
    expect(await why(cluster, bad)).toBe(`AllocationStopped ${DEPLOYED} DeploymentEnded ${DEPLOYED}`);
    expect(await words(cluster, cluster.copy())).toContain(
      'Job web was reverted automatically to version 0, as version 2',
    );
  });

  test('a canary of a failed deployment', async () => {
    const update = { Canary: 1 };
    const { cluster } = running({ update });
    cluster.run(service({ update, release: 'two' }));
    const [canary] = cluster.canaries();
    cluster.send(kit.failDeployment(cluster.deployment()));
    expect(await why(cluster, canary!)).toBe(`AllocationStopped DeploymentEnded ${DEPLOYED}`);
  });

  test('scaling up and down, and the update in place that comes with it', async () => {
    const { cluster, first } = running();
    cluster.send(kit.scaleJob(2, { message: 'lunch rush' }));
    cluster.converge();
    const second = cluster.copy(1);
    expect((await words(cluster, second)).at(-1)).toBe('Job web had group app scaled from 1 to 2: lunch rush');
    expect(await why(cluster, first)).toBe(`AllocationUpdated ${DEPLOYED} JobScaled AllocationPlaced ${DEPLOYED}`);
    cluster.send(kit.scaleJob(1));
    expect((await words(cluster, second)).at(-1)).toBe('Job web had group app scaled from 2 to 1');
  });

  test.each([
    [false, 'Job web was stopped, as version 1'],
    [true, 'Job web was purged'],
  ])('a stop of its job, with purge %s, also after its exit and collection', async (purge, cause) => {
    const { cluster, first } = running();
    cluster.send(kit.stopJob({ purge }));
    cluster.converge();
    cluster.send(kit.COLLECT_GARBAGE);
    expect(await words(cluster, first)).toEqual([expect.stringContaining('was stopped because its job was'), cause]);
  });

  test('a request to stop it', async () => {
    const { cluster, first } = running();
    cluster.send(kit.stopAllocation(first));
    expect(await why(cluster, first)).toBe('AllocationStopped');
    expect(await why(cluster, cluster.copy())).toBe('AllocationPlaced AllocationStopped');
  });

  test('failures, up to the limit of a chain', async () => {
    const { cluster } = running({ reschedule: { Unlimited: true, Delay: kit.ns(MINUTE), DelayFunction: 'constant' } });
    const failOnce = () => {
      cluster.fail(cluster.copy());
      cluster.wait(MINUTE);
    };
    failOnce();
    expect(await why(cluster, cluster.copy())).toBe(
      `AllocationPlaced AllocationStopped AllocationReported AllocationPlaced ${DEPLOYED}`,
    );
    for (let count = 0; count < MAX_CHAIN_ENTRIES / 3; count++) failOnce();
    expect(await chain(cluster, cluster.copy())).toMatchObject({
      entries: { length: MAX_CHAIN_ENTRIES },
      truncated: true,
    });
  });

  test('a node that is lost, or purged', async () => {
    const { cluster, first } = running({}, ['a', 'b', 'c']);
    cluster.fallSilent(first.nodeId);
    const second = cluster.copy();
    expect(await why(cluster, second)).toBe('AllocationPlaced AllocationLost NodeStatusChanged');
    cluster.send({ type: 'PurgeNode', nodeId: second.nodeId });
    expect(await why(cluster, second)).toBe('AllocationLost NodePurged');
  });

  test.each([false, true])('a drain, with surge %s', async (surge) => {
    const { cluster, first } = running({ surge });
    cluster.send({ ...kit.drainNode(first.nodeId), meta: { message: 'kernel upgrade' } });
    cluster.converge();
    expect(await why(cluster, first)).toBe(DRAINED);
    const story = await words(cluster, cluster.copy());
    expect(story).toHaveLength(surge ? 3 : 4);
    expect(story.at(-1)).toBe(`Node ${first.nodeId} was told to drain with a deadline of 1h: kernel upgrade`);
  });

  test('a drain that is cancelled while the replacement starts', async () => {
    const { cluster, first } = running({ surge: true });
    cluster.send(kit.drainNode(first.nodeId));
    const spare = cluster.newest();
    cluster.send(kit.cancelDrain(first.nodeId));
    expect(await why(cluster, spare)).toBe('AllocationStopped MigrationCancelled DrainCancelled');
  });

  test.each([
    [-1000, 'Node a is being emptied without'],
    [MINUTE, 'Node a has reached its drain deadline'],
  ])('a drain with a deadline of %d ms', async (deadlineMs, summary) => {
    const cluster = new Cluster('a');
    cluster.deploy(batch());
    const work = cluster.newest('report');
    cluster.send(kit.drainNode('a', { deadlineMs }));
    cluster.wait(MINUTE);
    expect(await why(cluster, work)).toBe('AllocationStopped MigrationStarted DrainForced DrainSet');
    expect((await words(cluster, work))[2]).toContain(summary);
  });

  test("a pool's drain, for a node whose turn came later", async () => {
    const { cluster } = running({ count: 2, constraints: [kit.DISTINCT_HOSTS] });
    const copies = cluster.live();
    cluster.join('c');
    cluster.join('d');
    cluster.send(kit.drainNodes(['a', 'b']));
    cluster.converge();
    for (const copy of copies) expect(await why(cluster, copy)).toBe(`${DRAINED} DrainOperationStarted`);
  });

  test('a rebalance', async () => {
    const { cluster } = running({ count: 2, group: kit.spreadOver('node.unique.name') }, ['a']);
    cluster.join('b');
    cluster.send({ type: 'StartRebalance', pool: 'default', stateful: false });
    cluster.converge();
    expect(await why(cluster, cluster.copyOn('b'))).toBe(
      'AllocationPlaced AllocationStopped MigrationStarted RebalanceStarted',
    );
  });

  test('the retirement of a member of the fleet', async () => {
    const cluster = new ManagedCluster();
    cluster.apply(kit.pools({ old: 1 }));
    cluster.complete();
    cluster.deploy(service());
    const first = cluster.copy();
    cluster.apply(kit.pools({ fresh: 1 }));
    cluster.complete();
    expect(await why(cluster, first)).toBe(`${DRAINED} MemberMarkedForRemoval FleetApplied`);
  });

  test('room that came later', async () => {
    const cluster = new Cluster();
    cluster.run(service());
    cluster.join('a');
    expect(await why(cluster, cluster.copy())).toBe(
      `AllocationPlaced NodeStatusChanged EvaluationRecorded ${DEPLOYED}`,
    );
  });

  test('a preemption', async () => {
    const { cluster, first } = running({ cpuMhz: 1000 }, ['a']);
    cluster.run(system({ job: { Priority: 90 } }));
    const story = await words(cluster, first);
    expect(story[0]).toContain('was stopped because it was preempted by job logs');
    expect(story.at(-1)).toBe('Job logs was registered as version 0');
  });

  test('a dispatch, and a launch on schedule', async () => {
    const cluster = new Cluster('a');
    const child = (parent: string) =>
      cluster.state.allocations.all().find(({ jobId }) => jobId.startsWith(`${parent}/`))!;
    cluster.run(batch({ job: { ParameterizedJob: { Payload: 'optional' } } }));
    const plain = { payload: null, meta: {}, idPrefix: '', idempotencyToken: '', priority: null };
    cluster.send({ type: 'DispatchJob', namespace: 'default', jobId: 'report', ...plain });
    expect(await why(cluster, child('report'))).toBe('AllocationPlaced JobVersionAdded JobLaunched');
    cluster.run(batch({ id: 'tick', job: { Periodic: { Spec: '* * * * *', SpecType: 'cron', Enabled: true } } }));
    cluster.wait(MINUTE);
    expect(await why(cluster, child('tick'))).toBe('AllocationPlaced JobVersionAdded JobLaunched JobVersionAdded');
  });
});

test('a report that says nothing new adds nothing', () => {
  const { cluster, first } = running();
  cluster.healthy(first);
  const told = historyOf(cluster).filter(({ about }) => about.includes(`allocations ${first.id}`));
  expect(told.map(({ summary }) => summary.replace(/^.*?\) (\w+ \w+).*/, '$1'))).toEqual([
    'was placed',
    'is running',
    'is healthy',
  ]);
});
