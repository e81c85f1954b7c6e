import { describe, expect, test } from '@jest/globals';
import {
  batch,
  Cluster,
  drainNode,
  evaluateJob,
  FORCE,
  HOUR,
  MINUTE,
  NO_DEADLINE,
  onNode,
  registerJob,
  SECOND,
  service,
  setEligibility,
  system,
} from '../testing/index.js';
import { proposeDrainSteps } from './steps.js';

/** The job runs on the nodes given, and the node `spare` joins afterwards. */
function running(options: Parameters<typeof service>[0], ...nodeIds: string[]): Cluster {
  const c = new Cluster(...nodeIds);
  c.deploy(service(options));
  c.join('spare');
  return c;
}

describe('one budget', () => {
  test('with two nodes drained at once, the second copy waits until the first is healthy elsewhere', () => {
    const c = running({ count: 2 }, 'a', 'b');
    c.send(drainNode('a'));
    c.send(drainNode('b'));
    c.exitStopped();
    c.start(c.newest());
    expect(c.nodesOf()).toEqual(['b', 'spare']);
    expect(c.waits('b')).toEqual([expect.stringMatching(/1 of 2 copies unavailable.*on spare is not healthy yet/)]);
    c.healthy(c.newest());
    expect(c.nodesOf()).toEqual(['spare', 'spare']);
  });

  test.each([1, 2])(
    'a drain moves %d at a time, as migrate.max_parallel says, and makes no deployment',
    (MaxParallel) => {
      const c = running({ count: 5, migrate: { MaxParallel } }, 'a');
      const watch = c.watch();
      c.send(drainNode('a'));
      c.converge();
      expect(watch).toEqual({ fewestServing: 5 - MaxParallel, mostLive: 5 });
      expect(c.drainStatus('a')).toBe('complete');
      expect(c.state.deployments.size).toBe(1);
    },
  );

  test.each<[string, string, (c: Cluster) => void]>([
    ['unhealthy', 'is unhealthy', (c) => c.unhealthy(c.newest())],
    ['failed', 'is not healthy yet', (c) => c.fail(c.newest())],
    ['unplaced', 'fits nowhere', (c) => c.fallSilent('spare')],
  ])('a replacement that is %s holds the drain until the deadline', (_, reason, mishap) => {
    const c = running({ count: 3 }, 'a');
    c.send(drainNode('a'));
    c.exitStopped();
    mishap(c);
    c.wait(30 * MINUTE);
    c.changeLeader();
    c.wait(30 * MINUTE - 1);
    expect(c.waits('a')).toEqual([expect.stringContaining(reason), expect.stringContaining(reason)]);
    c.wait(1);
    expect(c.stopping()).toMatchObject([{ migration: { forced: true } }, { migration: { forced: true } }]);
    c.exitStopped();
    expect(c.node('a').notices.at(-1)).toMatchObject({
      message: 'Node drain complete',
      details: { deadline_reached: 'true' },
    });
  });

  test.each(['drain', 'update'])('a drain and an update together take one copy (%s first)', (first) => {
    const c = running({ count: 4 }, 'a', 'b');
    const watch = c.watch();
    const commands = [drainNode('b'), registerJob(service({ count: 4, release: 'two' }))];
    for (const command of first === 'drain' ? commands : commands.toReversed()) c.send(command);
    c.converge();
    expect(watch.fewestServing).toBe(3);
    expect(c.versions()).toEqual([1, 1, 1, 1]);
    expect([c.deployment().status, c.drainStatus('b')]).toEqual(['successful', 'complete']);
  });

  test('a copy that failed elsewhere spends the budget too', () => {
    const c = running({ count: 2 }, 'a', 'b');
    c.fail(c.copyOn('b'));
    c.send(drainNode('a'));
    expect(c.waits('a')).toEqual([expect.stringContaining('on b has failed')]);
  });

  test('copies that do not answer leave at once', () => {
    const c = running({ count: 3 }, 'a');
    c.falter(c.copy(1), c.copy(2));
    c.send(drainNode('a'));
    expect(c.stopping().map(({ slot }) => slot)).toEqual([1, 2]);
  });

  test('copies that answer but are not proven yet do not all go at once', () => {
    const c = new Cluster('a');
    c.run(service({ count: 3 }));
    c.start(...c.live());
    c.join('b');
    c.send(drainNode('a'));
    expect(c.stopping()).toHaveLength(1);
  });

  test('the writer checks again what a drainer proposed from an old view', () => {
    const c = running({ count: 2 }, 'a', 'b');
    c.drainerRuns = false;
    c.send(drainNode('a'));
    const { steps } = proposeDrainSteps(c.state, c.inputs);
    expect(steps).toEqual([{ kind: 'migrate', allocId: c.copyOn('a').id }]);
    c.fail(c.copyOn('b'));
    c.send({ type: 'TakeDrainSteps', steps: [...steps, { kind: 'complete-drain', nodeId: 'a' }] });
    expect([c.nodesOf(), c.drainStatus('a')]).toEqual([['a'], 'draining']);
  });

  test('a proposal moves nothing off a node that is not draining', () => {
    const c = running({}, 'a');
    c.send({ type: 'TakeDrainSteps', steps: [{ kind: 'migrate', allocId: c.copy().id }] });
    expect(c.copy()).toMatchObject({ nodeId: 'a', migration: null });
  });
});

describe('stopping first', () => {
  test('in a full cluster, one replacement appears when a node joins, and waits for the old copy to exit', () => {
    const c = new Cluster('a');
    c.deploy(service());
    const old = c.copy();
    c.send(drainNode('a', NO_DEADLINE));
    c.join('b');
    c.join('c');
    c.wait(HOUR);
    expect(c.live()).toMatchObject([{ previousId: old.id, waitsFor: [old.id] }]);
    c.exit(old);
    expect(c.live()).toMatchObject([{ waitsFor: [] }]);
  });

  test('a held replacement whose own node is drained moves on, and still waits', () => {
    const c = running({}, 'a');
    const old = c.copy();
    c.send(drainNode('a'));
    c.join('third');
    c.send(drainNode('spare'));
    expect(c.drainStatus('spare')).toBe('complete');
    expect(c.live()).toMatchObject([{ nodeId: 'third', waitsFor: [old.id] }]);
  });

  test('a held replacement starts when the old copy is lost with its node', () => {
    const c = running({}, 'a');
    c.send(drainNode('a'));
    c.fallSilent('a');
    expect(c.live()).toMatchObject([{ waitsFor: [] }]);
    expect(c.drainStatus('a')).toBe('complete');
  });

  test('the higher priority gets the room that there is', () => {
    const c = new Cluster('a');
    for (const Priority of [20, 80]) c.deploy(service({ id: `p${Priority}`, memoryMiB: 500, job: { Priority } }));
    c.join('b', { memoryMiB: 500 });
    c.send(drainNode('a'));
    expect([c.nodesOf('p80'), c.nodesOf('p20')]).toEqual([['b'], []]);
  });
});

describe('the order of leaving', () => {
  function mixed(): Cluster {
    const c = running({ count: 2 }, 'a');
    c.deploy(batch({ constraints: [onNode('a')] }));
    c.deploy(system());
    return c;
  }

  test('batch work finishes, system jobs go last, and the drain ends when they have exited', () => {
    const c = mixed();
    c.send(drainNode('a'));
    c.converge();
    expect(c.waits('a').sort()).toEqual([
      expect.stringContaining('batch work'),
      expect.stringContaining('system jobs leave last'),
    ]);
    c.exit(c.copy(0, 'report'));
    expect(c.stopping('logs')).toMatchObject([{ nodeId: 'a', stop: { reason: 'node-drained' } }]);
    c.wait(2 * HOUR);
    expect(c.waits('a')).toEqual([expect.stringContaining('waiting for its tasks to exit')]);
    c.exitStopped();
    expect(c.node('a')).toMatchObject({ drain: null, eligible: false, lastDrain: { status: 'complete' } });
    c.send(setEligibility('a', true));
    expect(c.nodesOf('logs')).toEqual(['a', 'spare']);
  });

  test('a system job is told to stop only after a slow service has exited', () => {
    const c = running({}, 'a');
    c.deploy(system());
    c.send(drainNode('a'));
    c.wait(10 * MINUTE);
    expect(c.stopping('logs')).toEqual([]);
    c.exitStopped();
    expect(c.stopping('logs')).toHaveLength(1);
  });

  test('force stops everything at once, also just after an outage, and ends when all have exited', () => {
    const c = mixed();
    c.graceUntilMs = c.nowMs + 5 * SECOND;
    c.send(drainNode('a', FORCE));
    expect(['web', 'report', 'logs'].map((jobId) => c.stopping(jobId).length)).toEqual([2, 1, 1]);
    expect(c.drainStatus('a')).toBe('draining');
    c.exitStopped();
    expect(c.drainStatus('a')).toBe('complete');
  });

  test('ignored system jobs stay, even under force', () => {
    const c = mixed();
    c.send(drainNode('a', { ...FORCE, ignoreSystemJobs: true }));
    c.converge();
    expect([c.drainStatus('a'), c.nodesOf('logs')]).toEqual(['complete', ['a', 'spare']]);
  });

  test('batch work that the deadline cuts short ends failed, and runs again only when forced', () => {
    const c = new Cluster('a', 'b');
    c.deploy(batch());
    c.send(drainNode('a'));
    c.wait(HOUR);
    c.converge();
    c.wait(HOUR);
    c.send(evaluateJob({ jobId: 'report' }));
    expect(c.allocations('report')).toMatchObject([
      { status: 'failed', description: expect.stringContaining('drain deadline') },
    ]);
    c.send(evaluateJob({ jobId: 'report', forceReschedule: true }));
    expect(c.nodesOf('report')).toEqual(['b']);
  });

  test('an overdue deadline waits after an outage, so that nodes can report first', () => {
    const c = mixed();
    c.send(drainNode('a'));
    c.nowMs += 2 * HOUR;
    c.graceUntilMs = c.nowMs + 5 * SECOND;
    c.changeLeader();
    expect(c.stopping('report')).toEqual([]);
    c.wait(5 * SECOND);
    expect(c.stopping('report')).toHaveLength(1);
  });
});
