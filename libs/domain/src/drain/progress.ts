import type { Allocation } from '../allocation/model.js';
import type { Node } from '../node/model.js';
import { unendedOn } from '../node/silence.js';
import { Draft } from '../state/draft.js';
import type { State } from '../state/state.js';
import { disksLeftOn } from './disks.js';
import { operationOf } from './evolve.js';
import { isCovered, Mover } from './mover.js';

/** An allocation that has yet to leave, and what it waits for. */
export interface Remaining {
  readonly allocId: string;
  readonly namespace: string;
  readonly jobId: string;
  readonly group: string;
  readonly reason: string;
}

export function remaining({ id, namespace, jobId, group }: Allocation, reason: string): Remaining {
  return { allocId: id, namespace, jobId, group, reason };
}

export function explainWaits(state: State, allocs: readonly Allocation[], nowMs: number): Remaining[] {
  // Judging emits nothing, so it needs no ids and leaves nothing to undo.
  const mover = new Mover(new Draft(state, { nowMs, newId: () => '' }));
  return allocs.map((alloc) => {
    const verdict = mover.judge(alloc);
    return remaining(alloc, verdict.go ? 'free to move: waiting for the drainer' : verdict.reason());
  });
}

/** Also covers a node that waits its turn in a drain of several. */
export function drainProgress(state: State, node: Node, nowMs: number): Remaining[] {
  const spec = node.drain ?? operationOf(state, node.id)?.spec;
  if (!spec) return [];
  const covered = unendedOn(state, node.id).filter((alloc) => isCovered(spec, alloc));
  const disks = disksLeftOn(state, node, nowMs).map((alloc) =>
    remaining(alloc, 'its disk has yet to reach its replacement'),
  );
  return [...explainWaits(state, covered, nowMs), ...disks];
}
