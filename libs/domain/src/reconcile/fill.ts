import {
  ALLOCATION_VERSION,
  isLive,
  isStopping,
  type Allocation,
  type Reschedule,
  type StopReason,
} from '../allocation/model.js';
import type { PlacementFailure } from '../evaluation/model.js';
import { findingsFor } from '../evaluation/record.js';
import type { Group } from '../group/group.js';
import { withAttempt } from '../group/reschedule.js';
import { reachable, type Slot } from '../group/slots.js';
import { mayStillRun, specOf, vacancyOf, type Vacancy } from '../group/vacancy.js';
import { versionOf } from '../job/lookup.js';
import { groupOf, runsOnEveryNode } from '../jobspec/index.js';
import { Placer, type Wish } from '../placement/placer.js';
import { isBound } from '../placement/volumes.js';
import { oversubscribesIn } from '../scheduler/settings.js';
import type { Pass } from './pass.js';
import { holdsCanary, systemCanariesOwed, type Turns } from './roll.js';

interface Opening extends Vacancy {
  readonly slot: Slot;
  readonly canary: boolean;
  /** The copy that serves until this one takes over. */
  readonly replaces: Allocation | undefined;
  /** That copy again, if it is to be stopped as this one is placed. */
  readonly displaces: Allocation | undefined;
}

/** The slot is empty, or its one copy stays only until a replacement is ready. */
function needsCopy(group: Group, slot: Slot, turns: Turns): boolean {
  if (!slot.wanted || slot.live.some((alloc) => mayStillRun(group, alloc))) return false;
  const copies = reachable(slot);
  const copy = copies[0];
  return !copy || (copies.length === 1 && (copy.migration !== null || (turns.size > 0 && turns.has(slot.key))));
}

function defer(pass: Pass, group: Group, failed: Allocation, untilMs: number): void {
  const { draft } = pass;
  const evalId = failed.followupEvalId ?? draft.newId();
  pass.deferredEvalIds.add(evalId);
  pass.wakeAt(untilMs);
  if (failed.followupEvalId !== null) return;
  const findings = findingsFor(versionOf(draft.state, { ...group.identity, jobVersion: group.version }), evalId, {
    trigger: 'alloc-failure',
  });
  const description = 'created for delayed rescheduling';
  draft.emit({
    type: 'EvaluationRecorded',
    evaluation: { ...findings, status: 'pending', description, waitUntilMs: untilMs },
  });
  draft.emit({ type: 'RescheduleDeferred', allocId: failed.id, evalId });
}

/** A canary takes over from the copy of the same index once it is promoted. */
function servingFor(slot: Slot, slots: readonly Slot[]): Allocation | undefined {
  const regular = slot.extra ? slots[slot.index] : slot;
  return regular && !regular.extra ? reachable(regular)[0] : undefined;
}

function openingsOf(pass: Pass, group: Group, turns: Turns): Opening[] {
  const { draft } = pass;
  const slots = pass.slots(group);
  let canariesOwed = systemCanariesOwed(group, slots);
  const openings: Opening[] = [];
  for (const slot of pass.restlessSlots(group).filter((each) => needsCopy(group, each, turns))) {
    const canary = slot.extra || (group.phase === 'canary' && (holdsCanary(group, slot) || canariesOwed-- > 0));
    const vacancy = vacancyOf(group, slot, canary);
    if (!vacancy || draft.full) continue;
    const { previous, dueAtMs } = vacancy;
    const replaces = servingFor(slot, slots);
    const displaces = turns.get(slot.key) === 'stop-first' ? replaces : undefined;
    if (previous && dueAtMs > draft.nowMs) defer(pass, group, previous, dueAtMs);
    else openings.push({ slot, canary, replaces, displaces, ...vacancy });
  }
  return openings;
}

/** The one node that will do, if there is one: a system job's, or the one that has the slot's sticky volume. */
function boundNodeId({ state, spec }: Group, { slot, previous }: Opening): string | null {
  return previous && isBound(spec) && state.nodes.get(previous.nodeId) ? previous.nodeId : slot.nodeId;
}

function wishFor(group: Group, opening: Opening, allocId: string): Wish & { awaited: Allocation[] } {
  const { slot, previous, replaces, displaces } = opening;
  const stickyNodeId = group.spec.EphemeralDisk.Sticky && !previous?.migration ? previous?.nodeId : undefined;
  const failedOn = previous?.status === 'failed' ? [previous, ...previous.reschedules] : [];
  const movedFrom = previous?.migration ? [previous] : [];
  return {
    allocId,
    slot: slot.index,
    onlyNodeId: boundNodeId(group, opening),
    preferredNodeId: previous?.migration?.targetNodeId ?? stickyNodeId,
    avoidedNodeIds: [...failedOn, ...movedFrom].map(({ nodeId }) => nodeId),
    // A node that is out of reach cannot say when its copy has exited, so only a job that insists waits for that.
    awaited: slot.history.filter(
      (alloc) =>
        alloc === displaces || (isStopping(alloc) && (alloc.status !== 'unknown' || mayStillRun(group, alloc))),
    ),
    replaces,
  };
}

/** A slot's failures follow it through moves, so that a drain buys no extra attempt. A new version starts afresh. */
function attemptsOf(pass: Pass, group: Group, { previous, retry, version }: Opening): Reschedule[] {
  if (previous?.jobVersion !== version) return [];
  if (!retry) return previous.reschedules;
  return withAttempt(specOf(group, previous)?.ReschedulePolicy ?? null, previous, pass.draft.nowMs, retry.delayMs);
}

function place(pass: Pass, group: Group, placer: Placer, opening: Opening): boolean {
  const { draft } = pass;
  const { slot, previous, version, canary, displaces } = opening;
  const wish = wishFor(group, opening, draft.newId());
  const spot = placer.find(wish) ?? placer.findByEviction(wish);
  if (!spot) return false;
  const scores = placer.scoresOf(spot.node, wish);
  const stop = (alloc: Allocation, reason: StopReason): void => pass.stopWithPlacement(alloc, reason);
  for (const victim of spot.victims) stop(victim, 'preempted');
  if (displaces) stop(displaces, 'updating');
  if (previous && previous.stop === null && !isLive(previous)) {
    stop(previous, previous.status === 'failed' ? 'rescheduled' : 'updating');
  }
  draft.emit({
    type: 'AllocationPlaced',
    placement: {
      v: ALLOCATION_VERSION,
      id: wish.allocId,
      ...group.identity,
      jobVersion: version,
      jobType: group.job.Type,
      group: group.spec.Name,
      slot: slot.index,
      evalId: pass.evalId,
      deploymentId: version === group.version ? group.deploymentId : null,
      canary,
      nodeId: spot.node.id,
      nodeName: spot.node.name,
      nodesEvaluated: placer.nodesEvaluated,
      census: placer.census,
      scores,
      address: spot.node.address,
      resources: placer.resources,
      oversubscribed: oversubscribesIn(draft.state, group.job.NodePool),
      ports: spot.ports,
      preempts: spot.victims.map(({ id }) => id),
      previousId: previous?.id ?? null,
      waitsFor: [...new Set([...wish.awaited.map(({ id }) => id), ...spot.inherits.map(({ allocId }) => allocId)])],
      inherits: spot.inherits,
      reschedules: attemptsOf(pass, group, opening),
    },
  });
  const placed = draft.state.allocations.get(wish.allocId);
  if (placed) placer.count(placed, wish.replaces);
  return true;
}

function placerFor(group: Group, jobVersion: number): Placer {
  const { spec } = versionOf(group.state, { jobVersion, ...group.identity }).job;
  return new Placer(group.state, group.identity, spec, groupOf(spec, group.spec.Name) ?? group.spec);
}

/** A node that does not suit a system job is no failure, unless none does. */
function runsNowhere(pass: Pass, group: Group): boolean {
  if (!runsOnEveryNode(group.job.Type) || group.spec.Count === 0) return false;
  const hasRun = ({ history }: Slot): boolean => group.job.Type === 'sysbatch' && history.length > 0;
  return pass.slots(group).every((slot) => !slot.wanted && slot.live.length === 0 && !hasRun(slot));
}

/** Places a copy in each slot that is owed one, and notes why the rest fit nowhere. */
export function fillSlots(pass: Pass, group: Group, turns: Turns): void {
  const openings = openingsOf(pass, group, turns);
  let failure: PlacementFailure | undefined;
  for (const version of [...new Set(openings.map((opening) => opening.version))].sort((a, b) => a - b)) {
    const placer = placerFor(group, version);
    const unplaced = openings.filter(
      (opening) => opening.version === version && !pass.draft.full && !place(pass, group, placer, opening),
    );
    if (unplaced.length === 0) continue;
    // A group has one failure, told by its newest version.
    const nodeIds = new Set(unplaced.flatMap((opening) => boundNodeId(group, opening) ?? []));
    failure = placer.explain(unplaced.length + (failure?.unplaced ?? 0), {
      onlyNodeIds: nodeIds.size > 0 ? nodeIds : undefined,
      slot: unplaced[0]?.slot.index,
    });
  }
  if (runsNowhere(pass, group)) failure = placerFor(group, group.version).explain(1);
  if (failure) pass.failures.push(failure);
}
