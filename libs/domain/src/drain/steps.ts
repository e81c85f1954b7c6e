import { isLive, type Allocation } from '../allocation/model.js';
import { priorityOf } from '../job/lookup.js';
import { jobKey } from '../job/model.js';
import { finishRebalance } from '../rebalance/moves.js';
import { rehearse, type Draft, type Inputs } from '../state/draft.js';
import { byId, oldestFirst } from '../state/order.js';
import type { Change, State } from '../state/state.js';
import type { DrainStep } from './commands.js';
import { disksLeftOn } from './disks.js';
import { isCovered, Mover } from './mover.js';
import { advanceOperation } from './operation.js';
import { StalledServices } from './stalled.js';

/** A drain ends when the last allocation that it covers has exited, not when it was told to. */
function completeDrain(draft: Draft, nodeId: string): void {
  const node = draft.state.nodes.get(nodeId);
  const drain = node?.drain;
  if (!drain || draft.state.allocationsByNode.view(nodeId).some((alloc) => isCovered(drain, alloc))) return;
  if (disksLeftOn(draft.state, node, draft.nowMs).length === 0) draft.emit({ type: 'DrainCompleted', nodeId });
}

function take(draft: Draft, mover: Mover, step: DrainStep): void {
  switch (step.kind) {
    case 'migrate': {
      const alloc = draft.state.allocations.get(step.allocId);
      if (alloc) mover.tryToMove(alloc);
      return;
    }
    case 'complete-drain':
      return completeDrain(draft, step.nodeId);
    case 'advance-operation':
      return advanceOperation(draft, step.operationId);
    case 'complete-rebalance':
      return finishRebalance(draft, step.rebalanceId);
  }
}

/** Takes each step that holds now, and returns those. */
export function takeSteps(draft: Draft, steps: readonly DrainStep[]): DrainStep[] {
  const mover = new Mover(draft);
  return steps.filter((step) => {
    const before = draft.events.length;
    if (!draft.full) take(draft, mover, step);
    return draft.events.length > before;
  });
}

/** The live copies on draining nodes. Higher priorities come first, so that they get the room that there is. */
function copiesToDrain(state: State, keep: (alloc: Allocation) => boolean = () => true): Allocation[] {
  const copies: { alloc: Allocation; priority: number }[] = [];
  for (const { id } of state.nodesByCondition.get('draining')) {
    for (const alloc of state.allocationsByNode.view(id)) {
      if (isLive(alloc) && keep(alloc)) copies.push({ alloc, priority: priorityOf(state, jobKey(alloc)) });
    }
  }
  return copies
    .sort((a, b) => b.priority - a.priority || a.alloc.slot - b.alloc.slot || byId(a.alloc, b.alloc))
    .map(({ alloc }) => alloc);
}

/** Every step that might hold. */
export function possibleSteps(state: State, drained: readonly Allocation[] = copiesToDrain(state)): DrainStep[] {
  const nodes = state.nodesByCondition.get('draining').sort(byId);
  const rebalances = state.rebalancesByStatus.get('running').sort(oldestFirst);
  const allocIds = [
    ...drained.map(({ id }) => id),
    ...rebalances.flatMap(({ moves }) => moves.map(({ allocId }) => allocId)),
  ];
  return [
    ...allocIds.map((allocId): DrainStep => ({ kind: 'migrate', allocId })),
    ...nodes.map(({ id }): DrainStep => ({ kind: 'complete-drain', nodeId: id })),
    ...state.drainOperationsByStatus
      .get('draining')
      .sort(oldestFirst)
      .map(({ id }): DrainStep => ({ kind: 'advance-operation', operationId: id })),
    ...rebalances.map(({ id }): DrainStep => ({ kind: 'complete-rebalance', rebalanceId: id })),
  ];
}

/** The earliest drain deadline that is still ahead. */
export function nextDrainDeadline(state: State, nowMs: number): number | null {
  const ahead = state.nodesByCondition
    .get('draining')
    .flatMap(({ drain }) => (drain?.forceAtMs && drain.forceAtMs > nowMs ? drain.forceAtMs : []));
  return ahead.length > 0 ? ahead.reduce((a, b) => Math.min(a, b)) : null;
}

export interface Proposal {
  readonly steps: DrainStep[];
  /** When to look again if nothing changes. */
  readonly wakeAtMs: number | null;
}

/** What the drainer asks the writer to do next. */
export function proposeDrainSteps(state: State, inputs: Inputs, stalled = new StalledServices()): Proposal {
  return rehearse(state, inputs, (draft) => {
    const judged = copiesToDrain(state, (alloc) => !stalled.holds(alloc, draft.nowMs));
    const steps = takeSteps(draft, possibleSteps(state, judged));
    const wakeAtMs = nextDrainDeadline(state, draft.nowMs);
    if (draft.full) stalled.forget();
    else
      stalled.note(judged, new Set(steps.flatMap((step) => (step.kind === 'migrate' ? step.allocId : []))), wakeAtMs);
    return { steps, wakeAtMs };
  });
}

export function isAnythingMoving(state: State): boolean {
  return (
    state.nodesByCondition.has('draining') ||
    state.drainOperationsByStatus.has('draining') ||
    state.rebalancesByStatus.has('running')
  );
}

/** Whether a commit may have given the drainer something to do. */
export function concernsDrainer(state: State, changes: readonly Change[]): boolean {
  return changes.length > 0 && isAnythingMoving(state);
}
