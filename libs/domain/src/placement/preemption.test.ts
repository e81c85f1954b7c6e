import { expect, test } from '@jest/globals';
import { assignmentOf } from '../allocation/assignment.js';
import { planJob } from '../job/plan.js';
import { Cluster, configureScheduler, service, stopJob, system } from '../testing/index.js';

const ALL_PREEMPT = configureScheduler({ preemption: { service: true, batch: true, system: true, sysbatch: true } });
const at = (Priority: number, id: string, memoryMiB: number, more = {}) =>
  service({ id, memoryMiB, job: { Priority }, ...more });

function fullNode(): Cluster {
  const c = new Cluster('a');
  c.deploy(at(10, 'low', 200, { count: 2 }));
  c.deploy(at(30, 'mid', 600));
  return c;
}

test('a service waits until preemption is turned on, then evicts the lowest priorities, and no more than it needs', () => {
  const c = fullNode();
  c.run(at(80, 'web', 300));
  expect(c.blocked()).toMatchObject({ exhausted: [['memory', 1]] });
  c.send(ALL_PREEMPT);
  const victims = c.stopping('low');
  expect(victims).toMatchObject([1, 2].map(() => ({ stop: { reason: 'preempted' }, preemptedBy: c.copy().id })));
  expect(c.live('mid')).toHaveLength(1);

  c.exit(victims[0]);
  expect(assignmentOf(c.state, c.copy())).toBeNull();
  expect(c.live('low')).toEqual([]);
  expect(c.state.usage.of('a').memoryMiB).toBeLessThanOrEqual(1000);
  c.exit(victims[1]);
  expect(assignmentOf(c.state, c.copy())).toMatchObject({ desired: 'run' });
  c.join('b');
  expect(c.nodesOf('low')).toEqual(['b', 'b']);
});

test('a system job preempts by default, a plan shows it, and a gap under ten is respected', () => {
  const c = fullNode();
  const spec = (Priority) => system({ memoryMiB: 200, job: { Priority } });
  expect(planJob(c.state, spec(19), c.inputs)).toMatchObject({ preempted: [], failures: [{ unplaced: 1 }] });
  expect(planJob(c.state, spec(20), c.inputs)).toMatchObject({
    preempted: [{ jobId: 'low' }],
    groups: [{ preemptions: 1 }],
  });
  c.run(spec(20));
  expect(c.stopping('low')).toHaveLength(1);
});

test('it takes the holder of a static port, and the node where the least is lost', () => {
  const c = new Cluster('a');
  c.send(ALL_PREEMPT);
  c.deploy(at(40, 'mid', 100, { port: 80 }));
  c.join('b');
  c.deploy(at(35, 'low', 100, { port: 80 }));
  c.run(at(80, 'web', 100, { port: 80 }));
  expect(c.copy()).toMatchObject({ nodeId: 'b', preempts: [c.stopping('low')[0].id] });
});

test('nothing is evicted for room that is already on its way', () => {
  const c = fullNode();
  c.send(ALL_PREEMPT);
  c.send(stopJob({ jobId: 'mid' }));
  c.run(at(80, 'web', 300));
  expect(c.live('low')).toHaveLength(2);
  c.exitStopped();
  expect(c.live()).toHaveLength(1);
});
