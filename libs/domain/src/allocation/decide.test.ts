import { describe, expect, test } from '@jest/globals';
import {
  Cluster,
  drainNode,
  HOUR,
  ns,
  refused,
  reportOn,
  SECOND,
  service,
  stopAllocation,
  stopJob,
} from '../testing/index.js';
import { assignmentOf } from './assignment.js';
import { discoverable } from './discoverable.js';
import { registeredServices } from './discovery.js';

function running(): Cluster {
  const c = new Cluster('a', 'b');
  c.deploy(
    service({
      update: { MinHealthyTime: ns(SECOND) },
      migrate: { MinHealthyTime: ns(2 * SECOND) },
      disconnect: { LostAfter: ns(HOUR) },
    }),
  );
  return c;
}

describe('reports', () => {
  test.each([
    ['late or repeated', 'a', 0],
    ['from another node', 'b', 1],
  ])('one that is %s changes nothing', (_, nodeId, step) => {
    const c = running();
    const before = c.copy();
    const reports = [reportOn(before, { status: 'failed', seq: before.reportSeq + step })];
    c.send({ type: 'ReportAllocations', nodes: [{ nodeId, reports }] });
    expect(c.latest(before)).toBe(before);
  });

  test('an allocation that has ended stays ended', () => {
    const c = running();
    const copy = c.copy();
    c.fail(copy);
    c.healthy(copy);
    expect(c.latest(copy)).toMatchObject({ status: 'failed', serving: false });
    expect(assignmentOf(c.state, c.latest(copy))?.desired).toBe('stop');
  });
});

describe('stopping one allocation', () => {
  test('its replacement is heard of only after it has exited, and is judged by the migrate block', () => {
    const c = running();
    expect(assignmentOf(c.state, c.copy())?.healthWatch?.minHealthyMs).toBe(SECOND);
    const { evalId } = c.send(stopAllocation(c.copy()));
    expect(c.state.evaluations.get(evalId!)?.trigger).toBe('alloc-stop');
    expect(assignmentOf(c.state, c.copy())).toBeNull();
    c.exitStopped();
    expect(assignmentOf(c.state, c.copy())).toMatchObject({
      desired: 'run',
      healthWatch: { minHealthyMs: 2 * SECOND },
    });
  });

  test('an unknown allocation is refused', () => {
    const c = running();
    expect(c.refusalOf(stopAllocation({ id: 'x' }))).toMatchObject(refused('not-found', 'alloc not found'));
  });

  test.each([
    ['its job', false, () => stopJob({ skipShutdownDelay: true })],
    ['the allocation of a purged job', true, (alloc) => ({ ...stopAllocation(alloc), skipShutdownDelay: true })],
  ])('a shutdown delay that has begun is cut short by stopping %s again', (_, purge, again) => {
    const c = running();
    c.send(stopJob({ purge }));
    const { evalId } = c.send(again(c.newest()));
    expect(assignmentOf(c.state, c.newest())).toMatchObject({ desired: 'stop', skipShutdownDelay: true });
    expect(c.state.evaluations.get(evalId!)?.status).toBe('complete');
  });
});

describe('discovery', () => {
  const passing = { name: 'web', task: null, portLabel: '', address: '127.0.0.1', port: 1, tags: [], passing: true };
  const failing = { ...passing, port: 2, passing: false };

  test.each<[string, (c: Cluster) => unknown]>([
    ['is told to stop', (c) => c.send(drainNode('a'))],
    ['is out of reach', (c) => c.fallSilent('a')],
    ['has failed', (c) => c.fail(c.copy())],
  ])('drops a copy that %s', (_, happen) => {
    const c = running();
    const copy = c.copy();
    c.report([copy], () => ({ services: [passing] }));
    expect(registeredServices(c.latest(copy))).toEqual([passing]);
    happen(c);
    expect(registeredServices(c.latest(copy))).toEqual([]);
  });

  test('leaves out a copy whose checks do not pass, unless none does', () => {
    expect(discoverable([passing, failing])).toEqual([passing]);
    expect(discoverable([failing, failing])).toEqual([failing, failing]);
  });
});
