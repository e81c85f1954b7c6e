import { isLive, type Allocation } from '../allocation/model.js';
import { slotKey } from '../group/slots.js';
import { groupKey } from '../job/model.js';
import { unendedOn } from '../node/silence.js';
import { blockedBy, describeFailure } from '../placement/describe.js';
import type { CommandOf } from '../state/commands.js';
import { rehearse, type Draft, type Inputs } from '../state/draft.js';
import type { Refusal } from '../state/result.js';
import type { State } from '../state/state.js';
import { drainDeciders } from './decide.js';
import { Forecast } from './forecast.js';
import { isCovered } from './mover.js';
import { explainWaits, remaining, type Remaining } from './progress.js';

export interface PreviewedMove extends Remaining {
  readonly nodeId: string;
  /** Null if it has nowhere to go. */
  readonly targetNodeId: string | null;
  /** Its group would at some moment have no copy up. */
  readonly outage: boolean;
}

export interface DrainPreview {
  readonly ok: true;
  readonly safe: boolean;
  readonly moves: readonly PreviewedMove[];
  /** Batch and system allocations, which leave without a replacement. */
  readonly stops: readonly Remaining[];
}

/** The copy that holds this one's slot at the end of the forecast. */
function successorOf(state: State, alloc: Allocation): Allocation | undefined {
  let last = alloc;
  for (let next = state.allocations.get(last.nextId); next; next = state.allocations.get(last.nextId)) last = next;
  const isSuccessor = (other: Allocation): boolean =>
    other.id !== alloc.id && isLive(other) && !other.migration && slotKey(other) === slotKey(last);
  return isSuccessor(last) ? last : state.allocationsByGroup.get(groupKey(alloc, alloc.group)).find(isSuccessor);
}

function whyStranded(draft: Draft, forecast: Forecast, alloc: Allocation): string {
  if (!forecast.finished) return 'the preview reached its limit before this move; preview fewer nodes at a time';
  const failure = blockedBy(draft.state, alloc, alloc.group);
  if (failure) return `nowhere to go: ${describeFailure(failure)}`;
  return explainWaits(draft.state, [alloc], draft.nowMs)[0]?.reason ?? '';
}

function howItMoves({ migration }: Allocation, target: Allocation, outage: boolean): string {
  const to = `to ${target.nodeName}`;
  if (migration?.forced) return `moves ${to} when the drain is forced, whatever the budget says`;
  if (migration?.surge) return `moves ${to}, and stops once its replacement is healthy`;
  if (!outage) return `stops, then starts again on ${target.nodeName}`;
  return `stops before it moves ${to}, with no other copy up; set the group meta drover_surge = "1" to start the replacement first`;
}

/** Where each of the copies would end up, if what the draft has begun ran its course. */
export function forecastMoves(draft: Draft, subjects: readonly Allocation[]): Omit<DrainPreview, 'stops'> {
  const { state } = draft;
  const forecast = new Forecast(draft, subjects);
  forecast.run();
  const moves = subjects.flatMap(({ id, nodeId }): PreviewedMove[] => {
    const alloc = state.allocations.get(id);
    if (alloc?.jobType !== 'service') return [];
    const target = successorOf(state, alloc);
    if (!target && alloc.stop?.reason === 'not-needed') return [];
    const outage = forecast.outages.has(groupKey(alloc, alloc.group));
    const reason = target ? howItMoves(alloc, target, outage) : whyStranded(draft, forecast, alloc);
    return [{ ...remaining(alloc, reason), nodeId, targetNodeId: target?.nodeId ?? null, outage }];
  });
  return { ok: true, safe: moves.every(({ targetNodeId, outage }) => targetNodeId !== null && !outage), moves };
}

function describeStop(alloc: Allocation): Remaining {
  if (alloc.jobType === 'system') return remaining(alloc, 'a system allocation: it stops last, and is not replaced');
  return remaining(alloc, 'batch work: it runs until it finishes, or is stopped and failed at the deadline');
}

/** Runs the real drainer and scheduler on a drain, and changes nothing. */
export function previewDrain(
  state: State,
  command: CommandOf<'SetDrain' | 'StartDrainOperation'>,
  inputs: Inputs,
): DrainPreview | Refusal {
  return rehearse(state, inputs, (draft) => {
    const single = command.type === 'SetDrain';
    const result = single ? drainDeciders.SetDrain(draft, command) : drainDeciders.StartDrainOperation(draft, command);
    if (!result.ok) return result;
    const subjects = [...new Set(single ? [command.nodeId] : command.nodeIds)]
      .flatMap((nodeId) => unendedOn(state, nodeId))
      .filter((alloc) => isLive(alloc) && isCovered(command.spec, alloc));
    const stops = subjects.filter(({ jobType }) => jobType !== 'service').map(describeStop);
    return { ...forecastMoves(draft, subjects), stops };
  });
}
