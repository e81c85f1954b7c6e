import { expect, test } from '@jest/globals';
import { assignmentOf } from '../allocation/assignment.js';
import {
  Cluster,
  drainNode,
  HOUR,
  MINUTE,
  NO_DEADLINE,
  ns,
  onNode,
  reportOn,
  revertJob,
  service,
  stopJob,
} from '../testing/index.js';

/** The job ran on `a`, which has fallen silent. `b` is ready. */
function cutOff(disconnect?: object): Cluster {
  const c = new Cluster('a', 'b');
  c.deploy(service({ disconnect: disconnect && { LostAfter: ns(HOUR), ...disconnect } }));
  c.fallSilent('a');
  return c;
}

test('a silent node goes down, its work is replaced at once, and it kills that work on return', () => {
  const c = cutOff();
  expect(c.node('a').status).toBe('down');
  c.reconnect('a');
  expect(c.allocations()).toMatchObject([{ status: 'lost' }, { nodeId: 'b', waitsFor: [] }]);
  expect(assignmentOf(c.state, c.allocations()[0]!)?.desired).toBe('stop');
  expect(c.node('a').notices.map(({ message }) => message)).toEqual([
    'Node registered',
    'Node heartbeat missed',
    'Node reregistered by heartbeat',
  ]);
});

test('with lost_after, a copy is unknown and replaced at once, and lost when the time runs out', () => {
  const c = cutOff({});
  c.converge();
  c.wait(HOUR - 1);
  c.changeLeader();
  expect(c.node('a').status).toBe('disconnected');
  expect(c.job().groups).toMatchObject([{ unknown: 1, running: 1 }]);
  c.wait(1);
  expect(c.node('a').status).toBe('down');
  expect(c.job().groups).toMatchObject([{ lost: 1, running: 1, starting: 0 }]);
});

test.each([
  ['keep_original', 'a'],
  ['keep_replacement', 'b'],
  ['best_score', 'a'],
])('on reconnect, %s keeps the copy on %s', (Reconcile, nodeId) => {
  const c = cutOff({ Reconcile });
  c.converge();
  c.reconnect('a');
  expect(c.nodesOf()).toEqual([nodeId]);
  expect(c.stopping()).toMatchObject([{ stop: { reason: 'reconnected' } }]);
});

test('on reconnect, longest_running drops an original that has restarted since', () => {
  const c = cutOff({ Reconcile: 'longest_running' });
  const main = {
    name: 'main',
    state: 'running',
    failed: false,
    restarts: 0,
    startedAtMs: c.nowMs,
    finishedAtMs: null,
    lastRestartMs: null,
  } as const;
  c.report([c.copyOn('b')], () => ({ health: { round: 0, healthy: true }, tasks: [{ ...main, events: [] }] }));
  c.wait(MINUTE);
  c.join('a', {}, [reportOn(c.copyOn('a'), { tasks: [{ ...main, restarts: 1, lastRestartMs: c.nowMs, events: [] }] })]);
  expect(c.nodesOf()).toEqual(['b']);
});

test('an original that failed while out of reach leaves the slot to its replacement', () => {
  const c = cutOff({ Reconcile: 'keep_original' });
  c.join('a', {}, [reportOn(c.copyOn('a'), { status: 'failed', serving: false })]);
  c.converge();
  c.wait(HOUR);
  expect([c.nodesOf(), c.allocations().length]).toEqual([['b'], 2]);
});

test('an original that was overtaken by a new version stops on reconnect', () => {
  const c = cutOff({ Reconcile: 'keep_original' });
  c.deploy(service({ release: 'two', disconnect: { LostAfter: ns(HOUR), Reconcile: 'keep_original' } }));
  expect(c.deployment().status).toBe('successful');
  c.reconnect('a');
  expect(c.versions()).toEqual([1]);
});

test('with replace = false, no second copy starts until lost_after has run out', () => {
  const c = cutOff({ Replace: false });
  c.send(drainNode('a', NO_DEADLINE));
  c.wait(HOUR - 1);
  expect(c.nodesOf()).toEqual(['a']);
  c.wait(1);
  expect(c.nodesOf()).toEqual(['b']);
});

test('with replace = false, a job that is stopped and started again waits for the copy that is out of reach', () => {
  const c = cutOff({ Replace: false });
  c.send(stopJob());
  c.send(revertJob(0));
  expect(c.live().filter((alloc) => assignmentOf(c.state, alloc))).toEqual([]);
  c.wait(HOUR);
  expect(c.live()).toMatchObject([{ nodeId: 'b', waitsFor: [] }]);
});

test('a pinned job whose node returns in time carries on, and a later update replaces it', () => {
  const pinned = { constraints: [onNode('a')], disconnect: { LostAfter: ns(HOUR) } };
  const c = new Cluster('a', 'b');
  c.deploy(service(pinned));
  c.fallSilent('a');
  c.wait(30 * MINUTE);
  c.reconnect('a');
  c.wait(HOUR);
  expect(c.allocations()).toMatchObject([{ status: 'running', stop: null }]);
  expect(c.blocked()).toBeUndefined();
  c.deploy(service({ ...pinned, release: 'two' }));
  expect(c.versions()).toEqual([1]);
});

test('a report that was delayed past the silence does not bring the copy back', () => {
  const c = cutOff({});
  c.start(c.copyOn('a'));
  expect(c.copyOn('a').status).toBe('unknown');
});

test.each([
  ['that time has passed', (c) => c.wait(1)],
  ['the node is back', (c) => c.reconnect('a')],
])('with stop_on_client_after, a lost copy is replaced only once %s', (_, happen) => {
  const c = cutOff({ LostAfter: 0, StopOnClientAfter: ns(MINUTE) });
  c.wait(MINUTE - 1);
  expect([c.live(), c.job().status]).toEqual([[], 'pending']);
  happen(c);
  expect(c.live()).toHaveLength(1);
});
