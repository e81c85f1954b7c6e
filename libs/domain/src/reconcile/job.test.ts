import { describe, expect, test } from '@jest/globals';
import { planJob } from '../job/plan.js';
import {
  batch,
  Cluster,
  COLLECT_GARBAGE,
  drainNode,
  evaluateJob,
  registerJob,
  SECOND,
  service,
  setEligibility,
  stopAllocation,
  stopJob,
  system,
} from '../testing/index.js';
import { ROUTINE } from './affected.js';
import { park } from './job.js';

describe('batch jobs', () => {
  test('completed work never runs again, whatever is collected or evaluated', () => {
    const c = new Cluster('a');
    c.deploy(batch({ count: 3, memoryMiB: 500 }));
    c.send(setEligibility('a', false));
    c.exit(...c.live('report'));
    c.send(COLLECT_GARBAGE);
    c.send(evaluateJob({ jobId: 'report', forceReschedule: true }));
    c.run(batch({ count: 3, memoryMiB: 500 }));
    c.fallSilent('a');
    c.send(COLLECT_GARBAGE);
    c.join('b');
    expect(c.live('report')).toMatchObject([{ slot: 2 }]);
    c.exit(c.copy(2, 'report'));
    expect(c.job('report')).toMatchObject({ status: 'dead', deploymentId: null, groups: [{ complete: 3 }] });
  });

  test('a change to the tasks runs the work again, and a change beside them does not', () => {
    const c = new Cluster('a');
    c.deploy(batch());
    c.exit(c.copy(0, 'report'));
    c.run(batch({ job: { Priority: 60 } }));
    expect(c.live('report')).toEqual([]);
    c.run(batch({ release: 'two' }));
    expect(c.versions('report')).toEqual([2]);
  });

  test('failed work is tried once more by default', () => {
    const c = new Cluster('a');
    c.deploy(batch());
    for (let failures = 0; failures < 2; failures++) {
      c.fail(c.copy(0, 'report'));
      c.wait(5 * SECOND);
    }
    expect(c.job('report')).toMatchObject({ status: 'dead', groups: [{ failed: 2 }] });
  });

  test('work that was lost with its node runs again', () => {
    const c = new Cluster('a', 'b');
    c.deploy(batch());
    c.fallSilent('a');
    expect(c.nodesOf('report')).toEqual(['b']);
  });

  test('stopping batch work that has just finished does not run it again', () => {
    const c = new Cluster('a');
    c.deploy(batch());
    c.exit(c.copy(0, 'report'));
    c.submit(stopAllocation(c.newest('report')));
    c.settle();
    expect(c.allocations('report')).toHaveLength(1);
  });
});

describe('system jobs', () => {
  test('one copy runs on every node that suits it, also on those that come later', () => {
    const c = new Cluster('a');
    c.deploy(system({ job: { Datacenters: ['dc1'] } }));
    c.join('b');
    c.join('elsewhere', { datacenter: 'dc2' });
    expect(c.nodesOf('logs')).toEqual(['a', 'b']);
    expect(c.blocked('logs')).toBeUndefined();
  });

  test('a full node gets its copy when it has room', () => {
    const c = new Cluster('a', 'b');
    c.deploy(batch({ memoryMiB: 1000 }));
    c.deploy(system());
    expect(c.blocked('logs')).toMatchObject({ unplaced: 1, exhausted: [['memory', 1]] });
    c.exit(c.copy(0, 'report'));
    expect(c.nodesOf('logs')).toEqual(['a', 'b']);
  });

  test('a copy stays on a node that turns ineligible, and leaves one that stops suiting it', () => {
    const c = new Cluster('a', 'b');
    c.deploy(system());
    c.send(setEligibility('a', false));
    c.join('b', { pool: 'other' });
    expect(c.nodesOf('logs')).toEqual(['a']);
  });

  test('a lost copy is not replaced elsewhere, and returns with its node', () => {
    const c = new Cluster('a', 'b');
    c.deploy(system());
    c.fallSilent('a');
    expect(c.nodesOf('logs')).toEqual(['b']);
    c.reconnect('a');
    expect(c.nodesOf('logs')).toEqual(['a', 'b']);
  });

  test('a failed system allocation returns after its node has been drained and made eligible', () => {
    const c = new Cluster('a');
    c.deploy(system());
    c.fail(c.copyOn('a', 'logs'));
    c.send(drainNode('a'));
    c.send(setEligibility('a', true));
    expect(c.nodesOf('logs')).toEqual(['a']);
  });

  test('one with no node says so, and is running until it is stopped', () => {
    const c = new Cluster();
    c.run(system());
    expect(c.blocked('logs')?.nodesEvaluated).toBe(0);
    expect(c.job('logs').status).toBe('running');
    c.send(stopJob({ jobId: 'logs' }));
    expect(c.job('logs').status).toBe('dead');
  });
});

describe('work that is too large for one commit', () => {
  const COUNT = 1500;

  function roomy(): Cluster {
    const c = new Cluster();
    for (const nodeId of ['a', 'b']) c.join(nodeId, { cpuMhz: 1e6, memoryMiB: 1e6, diskMiB: 1e6 });
    return c;
  }

  test('a placement goes on in later commits, under one evaluation, also after a leader change', () => {
    const c = roomy();
    c.submit(registerJob(service({ count: COUNT })));
    const { evalId } = c.copy();
    expect(c.live().length).toBeLessThan(COUNT);
    expect(c.state.evaluations.get(evalId)?.status).toBe('pending');
    c.changeLeader();
    expect(c.live().map(({ slot }) => slot)).toEqual([...Array(COUNT).keys()]);
    expect(c.state.evaluations.all()).toMatchObject([
      { id: evalId, status: 'complete', deploymentId: c.deployment().id },
    ]);
  });

  test('a purge in the middle of it leaves nothing live and no evaluation open', () => {
    const c = roomy();
    c.submit(registerJob(service({ count: COUNT })));
    c.send(stopJob({ purge: true }));
    expect(c.live()).toEqual([]);
    expect(c.state.openEvaluationsByJob.names()).toEqual([]);
  });

  test('a plan counts all of it', () => {
    const c = roomy();
    expect(planJob(c.state, service({ count: COUNT }), c.inputs)).toMatchObject({
      groups: [{ place: COUNT }],
      failures: [],
    });
  });

  test('a job whose source fills the commit is placed in the next', () => {
    const c = new Cluster('a');
    const submission = { source: 'x'.repeat(1024 * 1024), format: 'hcl2', variableFlags: {}, variables: '' };
    const { evalId } = c.send(registerJob(service(), { submission }));
    expect(c.live()).toHaveLength(1);
    expect(c.state.evaluations.get(evalId!)?.status).toBe('complete');
  });
});

test('a parked job has a failed evaluation that says why, and names no deployment', () => {
  const c = new Cluster('a');
  c.run(service());
  c.commit('parked', park(c.state, 'default/web', ROUTINE, 'it cannot be done', c.inputs));
  expect(c.state.evaluations.all().filter(({ status }) => status === 'failed')).toMatchObject([
    { description: 'it cannot be done', deploymentId: null },
  ]);
});
