import { expect, test } from '@jest/globals';
import { decodeLogRecord, follow, State, type DrainStep } from '#libs/domain';
import { Cluster, drainNode, HOUR, SECOND, service } from '../../../libs/domain/src/testing/index.js';
import { Pacer } from './pacer.js';

/** A pacer with a replica of its own, and two copies on `a`, which is being drained. */
function draining() {
  const c = new Cluster('a');
  c.drainerRuns = false;
  c.deploy(service({ count: 2 }));
  c.join('b');
  c.send(drainNode('a'));
  const replica = new State();
  const pacer = new Pacer(replica);
  let read = 0;
  function propose(): DrainStep[] | null {
    for (const text of c.log.slice(read)) pacer.observe(follow(replica, decodeLogRecord(text))?.changes ?? []);
    read = c.log.length;
    return pacer.takeProposal(c.inputs);
  }
  function proposeAndSend(): void {
    for (let steps = propose(); steps; steps = propose()) {
      c.send({ type: 'TakeDrainSteps', steps });
      pacer.answered(c.nowMs);
    }
  }
  return { c, pacer, propose, proposeAndSend };
}

test('it sees a drain through, and then sleeps', () => {
  const { c, pacer, proposeAndSend } = draining();
  for (const moved of [0, 1]) {
    proposeAndSend();
    expect(c.stopping()).toMatchObject([{ slot: moved }]);
    c.converge();
  }
  proposeAndSend();
  expect([c.drainStatus('a'), pacer.wakeAtMs]).toEqual(['complete', null]);
});

test('one proposal is in flight at a time, and one that had no effect is repeated after a pause', () => {
  const { c, pacer, propose } = draining();
  const steps = propose();
  expect(steps).toEqual([{ kind: 'migrate', allocId: c.copy(0).id }]);
  c.join('c');
  expect(propose()).toBeNull();
  pacer.answered(c.nowMs);
  expect(propose()).toBeNull();
  expect(pacer.wakeAtMs).toBeGreaterThan(c.nowMs);
  c.nowMs = pacer.wakeAtMs!;
  expect(propose()).toEqual(steps);
});

test('a held drain wakes it at the deadline, and it insists while the writer waits out an outage', () => {
  const { c, pacer, proposeAndSend } = draining();
  proposeAndSend();
  expect(pacer.wakeAtMs).toBe(c.nowMs + HOUR);
  c.nowMs += HOUR;
  c.graceUntilMs = c.nowMs + 5 * SECOND;
  const steps = pacer.takeProposal({ ...c.inputs, graceUntilMs: 0 });
  c.send({ type: 'TakeDrainSteps', steps: steps! });
  pacer.answered(c.nowMs);
  expect(c.stopping()).toHaveLength(1);
  c.nowMs += 5 * SECOND;
  proposeAndSend();
  expect(c.stopping()).toHaveLength(2);
});
