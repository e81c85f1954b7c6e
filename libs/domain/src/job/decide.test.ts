import { describe, expect, test } from '@jest/globals';
import { parseJob } from '../jobspec/index.js';
import {
  batch,
  Cluster,
  evaluateJob,
  HOUR,
  refused,
  registerJob,
  revertJob,
  scaleJob,
  service,
  stopJob,
  system,
} from '../testing/index.js';
import { MAX_JOB_BYTES } from './admit.js';

describe('registering', () => {
  test('the first pass is made before the write is answered', () => {
    const c = new Cluster('a');
    const answer = c.submit(registerJob(service({ count: 2 })));
    expect(c.live()).toHaveLength(2);
    expect(answer).toMatchObject({ jobModifyIndex: c.state.position.index, evalId: c.copy().evalId });
    expect(c.state.evaluations.get(c.copy().evalId)).toMatchObject({
      status: 'complete',
      trigger: 'job-register',
      deploymentId: c.deployment().id,
    });
  });

  test('an identical job keeps its version and index, but gets an evaluation', () => {
    const c = new Cluster('a');
    const first = c.run(service());
    c.converge();
    const second = c.run(service());
    expect(second.jobModifyIndex).toBe(first.jobModifyIndex);
    expect(second.evalId).not.toBe(first.evalId);
    expect(c.state.evaluations.get(second.evalId!)?.status).toBe('complete');
    expect(c.job().version).toBe(0);
  });

  test('a job that is read and submitted back untouched replaces nothing', () => {
    const c = new Cluster('a');
    c.deploy(service({ port: 'dynamic', surge: true, update: { Canary: 1 } }));
    const parsed = parseJob(structuredClone(c.job().current.job.spec), { region: 'global' });
    if (!parsed.ok) throw new Error(parsed.errors.join());
    c.run(parsed.spec);
    expect(c.job().version).toBe(0);
    expect(c.allocations()).toHaveLength(1);
  });

  test('counts and resources can be preserved', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 3, memoryMiB: 200 }));
    c.send(registerJob(service({ release: 'two' }), { preserveCounts: true, preserveResources: true }));
    c.converge();
    expect(c.live().map(({ resources }) => resources.memoryMiB)).toEqual([200, 200, 200]);
    expect(c.versions()).toEqual([1, 1, 1]);
  });

  test('of two writes with one check index, one wins', () => {
    const c = new Cluster('a');
    const enforceIndex = c.run(service()).jobModifyIndex;
    const { jobModifyIndex } = c.send(registerJob(service({ release: 'two' }), { enforceIndex }));
    expect(c.refusalOf(registerJob(service({ release: 'three' }), { enforceIndex }))).toMatchObject({
      code: 'conflict',
      message: `Enforcing job modify index ${enforceIndex}: job exists with conflicting job modify index: ${jobModifyIndex}`,
    });
  });

  test('a batch job under the id of a running service is refused, and orphans nothing', () => {
    const c = new Cluster('a');
    c.deploy(service());
    expect(c.refusalOf(registerJob(batch({ id: 'web' })))).toMatchObject(
      refused('invalid', 'cannot update job from type'),
    );
    expect(c.live()).toHaveLength(1);
  });

  test('jobs of one name in two namespaces are two jobs', () => {
    const c = new Cluster('a');
    c.send({ type: 'ApplyNamespace', name: 'shop', description: '', meta: {} });
    c.deploy(service());
    c.deploy(service({ job: { Namespace: 'shop' } }));
    c.send(stopJob({ purge: true }));
    expect(c.live()).toMatchObject([{ namespace: 'shop' }]);
  });
});

describe('stopping', () => {
  test('a stopped job is dead only once its tasks have exited', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 2 }));
    c.send(stopJob({ skipShutdownDelay: true }));
    expect(c.stopping()).toMatchObject([{ stop: { skipShutdownDelay: true } }, { stop: { skipShutdownDelay: true } }]);
    expect(c.job().status).toBe('running');
    c.exitStopped();
    expect(c.job()).toMatchObject({ status: 'dead', version: 1, groups: [{ running: 0, complete: 2 }] });
  });

  test('stopping cancels the deployment, and its evaluation does not name that', () => {
    const c = new Cluster('a');
    c.run(service());
    const { evalId } = c.send(stopJob());
    expect(c.deployment()).toMatchObject({ status: 'cancelled', description: 'Cancelled because job is stopped' });
    expect(c.state.evaluations.get(evalId!)).toMatchObject({ trigger: 'job-deregister', deploymentId: null });
  });

  test('a blocked job that is purged is not placed when room appears', () => {
    const c = new Cluster();
    c.run(service());
    c.send(stopJob({ purge: true }));
    c.join('a');
    expect(c.allocations()).toEqual([]);
    expect(c.blocked()).toBeUndefined();
  });

  test('a job that is purged and registered again does not inherit a pending reschedule', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 2 }));
    const old = c.deployment();
    c.fail(c.copy(1));
    c.send(stopJob({ purge: true }));
    c.run(service({ count: 2 }));
    expect(c.deployment().id).not.toBe(old.id);
    expect(c.deployment().groups).toMatchObject([{ desiredTotal: 2, placed: 2 }]);
    expect(c.job()).toMatchObject({ version: 0, groups: [{ starting: 2, running: 0, failed: 0 }] });
    c.converge();
    c.wait(HOUR);
    expect(c.allocations()).toHaveLength(4);
  });

  test('renaming a group stops and places at once, whatever max_parallel says', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 3 }));
    c.run(service({ count: 3, name: 'renamed' }));
    expect(c.stopping()).toHaveLength(3);
    expect(c.live().map(({ group }) => group)).toEqual(['renamed', 'renamed', 'renamed']);
  });
});

describe('scaling and reverting', () => {
  test('scaling keeps the copies that run, and is recorded', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 2 }));
    const before = c.liveIds();
    c.send(scaleJob(3, { message: 'busy' }));
    c.converge();
    expect(c.liveIds()).toEqual([...before, expect.any(String)]);
    expect(c.job().scalings).toMatchObject([{ count: 3, previousCount: 2, message: 'busy' }]);
    expect(c.deployment()).toMatchObject({ jobVersion: 1, status: 'successful' });
  });

  test('a scaling message alone makes no version', () => {
    const c = new Cluster('a');
    c.run(service());
    c.send(scaleJob(null, { message: 'no metrics', error: true }));
    expect(c.job()).toMatchObject({ version: 0, scalings: [{ count: null, error: true }] });
  });

  test('scaling down past a failed slot stops no healthy copy', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 5 }));
    c.fail(c.copy(4));
    const healthy = c.liveIds();
    c.send(scaleJob(4));
    c.converge();
    c.wait(HOUR);
    expect(c.liveIds()).toEqual(healthy);
  });

  test('a scale that arrives after a newer version never brings back the older tasks', () => {
    const c = new Cluster('a');
    c.deploy(service());
    const enforceIndex = c.job().current.createIndex;
    c.deploy(service({ release: 'two' }));
    expect(c.refusalOf(scaleJob(2, { enforceIndex })).code).toBe('conflict');
    c.send(scaleJob(2));
    expect(c.job().current.job.spec).toEqual(service({ release: 'two', count: 2 }));
  });

  test('a deployment blocks scaling, except to zero', () => {
    const c = new Cluster('a');
    c.run(service());
    expect(c.refusalOf(scaleJob(2))).toMatchObject(refused('invalid', 'active deployment'));
    c.send(scaleJob(0));
    expect(c.live()).toEqual([]);
  });

  test('a revert is a new version with the old tasks', () => {
    const c = new Cluster('a');
    c.deploy(service());
    c.deploy(service({ release: 'two' }));
    c.send(revertJob(0, { enforcePriorVersion: 1 }));
    c.converge();
    expect(c.job().current).toMatchObject({ version: 2, stable: true, job: { spec: service() } });
    expect(c.versions()).toEqual([2]);
  });
});

describe('refusals', () => {
  const stability = { type: 'SetJobStability', namespace: 'default', jobId: 'web', version: 0, stable: true } as const;
  const hugeSource = { source: 'x'.repeat(MAX_JOB_BYTES), format: 'hcl2', variableFlags: {}, variables: '' };

  test.each([
    [
      'an unknown namespace',
      registerJob(service({ job: { Namespace: 'x' } })),
      'invalid',
      'job "web" is in nonexistent namespace "x"',
    ],
    [
      'an unknown pool',
      registerJob(service({ job: { NodePool: 'x' } })),
      'invalid',
      'job "web" is in nonexistent node pool "x"',
    ],
    ['a source that is too large', registerJob(service(), { submission: hugeSource }), 'too-large', `${MAX_JOB_BYTES}`],
    [
      'check index 0 on a job that exists',
      registerJob(service(), { enforceIndex: 0 }),
      'conflict',
      'job already exists',
    ],
    ['a check index on a new job', registerJob(batch(), { enforceIndex: 3 }), 'conflict', 'job does not exist'],
    ['stopping an unknown job', stopJob({ jobId: 'x' }), 'not-found', 'job not found'],
    ['evaluating an unknown job', evaluateJob({ jobId: 'x' }), 'not-found', 'job not found'],
    ['scaling an unknown job', scaleJob(1, { jobId: 'x' }), 'not-found', 'job not found'],
    ['scaling an unknown group', scaleJob(1, { group: 'constructor' }), 'invalid', '"constructor" does not exist'],
    ['scaling below the minimum', scaleJob(0), 'invalid', '0 < 1'],
    ['scaling above the maximum', scaleJob(4), 'invalid', '4 > 3'],
    ['scaling a system job above 1', scaleJob(2, { jobId: 'logs' }), 'invalid', '2 > 1'],
    ['reverting an unknown job', revertJob(0, { jobId: 'x' }), 'not-found', 'job not found'],
    ['reverting to the current version', revertJob(1), 'invalid', 'current version'],
    ['reverting to an unknown version', revertJob(7), 'not-found', 'version 7'],
    ['reverting from another version', revertJob(0, { enforcePriorVersion: 0 }), 'conflict', 'has version 1'],
    ['marking an unknown job stable', { ...stability, jobId: 'x' }, 'not-found', 'job not found'],
    ['marking an unknown version stable', { ...stability, version: 7 }, 'not-found', 'version 7'],
  ] as const)('%s', (_, command, code, text) => {
    const c = new Cluster('a');
    c.deploy(system());
    c.deploy(service());
    c.deploy(service({ group: { Scaling: { Min: 1, Max: 3 } } }));
    expect(c.refusalOf(command)).toMatchObject(refused(code, text));
  });
});

test('scaling cannot take the counts of a job past their joint limit', () => {
  const c = new Cluster('a');
  const spec = service();
  const [group] = spec.TaskGroups;
  const unpaced = { ...group!, Update: { ...group!.Update!, MaxParallel: 0 } };
  c.run({ ...spec, TaskGroups: [unpaced, { ...unpaced, Name: 'other' }] });
  expect(c.refusalOf(scaleJob(50_000))).toMatchObject(refused('invalid', '50001'));
});
