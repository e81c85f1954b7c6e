import { hasEnded, isLive, type Allocation, type Migration } from '../allocation/model.js';
import { AVAILABLE, Budget, gradeOf } from '../budget/budget.js';
import { fleetOf } from '../fleet/pools.js';
import { allocationsOf, groupFor, type Group } from '../group/group.js';
import { slotKey } from '../group/slots.js';
import { mayStillRun } from '../group/vacancy.js';
import { groupKey, jobKey } from '../job/model.js';
import { runsToCompletion, surgeOf } from '../jobspec/index.js';
import { unendedOn } from '../node/silence.js';
import { blockedBy, describeFailure } from '../placement/describe.js';
import { plannedMove, targetHasRoom } from '../rebalance/moves.js';
import type { Draft } from '../state/draft.js';
import { oldestFirst } from '../state/order.js';
import type { Drain, DrainSpec } from './model.js';

/** Either how an allocation may start to move now, or what it waits for. */
export type Verdict = { readonly go: Migration } | { readonly go?: undefined; readonly reason: () => string };

function wait(reason: string): Verdict {
  return { reason: () => reason };
}

export function isCovered(drain: DrainSpec, alloc: Allocation): boolean {
  return !hasEnded(alloc) && !(drain.ignoreSystemJobs && alloc.jobType === 'system');
}

function describeCopy(alloc: Allocation): string {
  const name = `allocation ${alloc.id.slice(0, 8)} on ${alloc.nodeName}`;
  if (alloc.status === 'unknown') return `${name} is out of reach`;
  if (alloc.status === 'failed') return `${name} has failed`;
  if (alloc.waitsFor.length > 0) return `${name} starts once the copy before it has exited`;
  if (alloc.health?.healthy === false || alloc.proven) return `${name} is unhealthy`;
  return `${name} is not healthy yet`;
}

/** What keeps the group, or one slot of it, from being whole. */
function whatIsMissing(group: Group, slot?: string): string {
  const failure = blockedBy(group.state, group.identity, group.spec.Name);
  const [sick] = allocationsOf(group)
    .filter((alloc) => (slot === undefined ? !alloc.canary : slotKey(alloc) === slot) && !alloc.migration)
    .filter((alloc) => (isLive(alloc) ? gradeOf(group, alloc) !== AVAILABLE : alloc.stop === null))
    .sort(oldestFirst);
  if (sick) return describeCopy(sick);
  return failure ? `a copy fits nowhere: ${describeFailure(failure)}` : 'a replacement is being placed';
}

/** A fleet's spec was forced though this job has nowhere to go, so waiting for room would be waiting for ever. */
function isGivenUp({ state, identity }: Group, alloc: Allocation): boolean {
  const member = state.members.get(state.nodes.get(alloc.nodeId)?.memberId ?? null);
  if (member?.phase !== 'draining' || alloc.jobType !== 'service') return false;
  return (
    fleetOf(state)?.givenUp.includes(jobKey(alloc)) === true && blockedBy(state, identity, alloc.group) !== undefined
  );
}

/** The one rule for when an allocation may move. The drainer proposes by it, and the writer checks by it. */
export class Mover {
  private readonly budgets = new Map<string, Budget>();

  constructor(private readonly draft: Draft) {}

  judge(alloc: Allocation): Verdict {
    const { state, nowMs } = this.draft;
    const group = groupFor(state, alloc);
    if (!isLive(alloc) || !group) return wait('stopping: waiting for its tasks to exit');
    const drain = state.nodes.get(alloc.nodeId)?.drain;
    const draining = drain && isCovered(drain, alloc) ? drain : undefined;
    const overdue = draining && ((this.forceAtMs(draining) ?? Infinity) <= nowMs || isGivenUp(group, alloc));
    if (overdue && alloc.migration?.surge !== false) {
      return { go: { cause: 'drain', surge: false, forced: true, targetNodeId: null } };
    }
    if (alloc.migration?.surge) {
      return { reason: () => `serving until its replacement is healthy: ${whatIsMissing(group, slotKey(alloc))}` };
    }
    if (alloc.migration) return wait('being stopped');
    return draining ? this.judgeDrained(group, alloc) : this.judgeRebalanced(group, alloc);
  }

  /** Starts the move if it may start. */
  tryToMove(alloc: Allocation): boolean {
    const { go: migration } = this.judge(alloc);
    if (!migration) return false;
    const budget = this.budgets.get(groupKey(alloc, alloc.group));
    if (migration.surge) budget?.noteSurge(alloc);
    else budget?.noteStop(alloc);
    if (migration.forced && this.draft.state.nodes.get(alloc.nodeId)?.drain?.forced === false) {
      this.draft.emit({ type: 'DrainForced', nodeId: alloc.nodeId });
    }
    this.draft.emit({ type: 'MigrationStarted', allocId: alloc.id, migration });
    return true;
  }

  /** `-force` is an order and not a deadline, so it does not wait out an outage's grace. */
  forceAtMs({ deadlineMs, forceAtMs }: Drain): number | null {
    return forceAtMs === null || deadlineMs < 0 ? forceAtMs : this.draft.dueAt(forceAtMs);
  }

  private judgeDrained(group: Group, alloc: Allocation): Verdict {
    if (runsToCompletion(alloc.jobType)) return wait('batch work runs until it finishes or the deadline comes');
    if (alloc.jobType === 'service') return this.withinBudget(group, alloc, { cause: 'drain', targetNodeId: null });
    const others = unendedOn(group.state, alloc.nodeId).some(({ jobType }) => jobType !== 'system');
    if (others) return wait('system jobs leave last, once the other allocations have exited');
    return { go: { cause: 'drain', surge: false, forced: false, targetNodeId: null } };
  }

  private judgeRebalanced(group: Group, alloc: Allocation): Verdict {
    const move = plannedMove(group.state, alloc.id);
    if (!move) return wait('waiting for its node to start draining');
    if (!targetHasRoom(group, move)) return wait('its target node has no room for it now');
    return this.withinBudget(group, alloc, { cause: 'rebalance', targetNodeId: move.targetNodeId });
  }

  private withinBudget(group: Group, alloc: Allocation, move: Pick<Migration, 'cause' | 'targetNodeId'>): Verdict {
    if (mayStillRun(group, alloc)) return wait('its node is out of reach, and disconnect.replace is false');
    const key = groupKey(alloc, alloc.group);
    const budget = this.budgets.get(key) ?? new Budget(group);
    this.budgets.set(key, budget);
    const maxSurge = surgeOf(group.spec).migrate;
    const surge = maxSurge > 0 && !budget.isFree(alloc);
    const maxParallel = group.spec.Migrate?.MaxParallel ?? 1;
    if (surge ? budget.maySurge(alloc, maxSurge) : budget.mayStop(alloc, maxParallel)) {
      return { go: { cause: move.cause, targetNodeId: move.targetNodeId, surge, forced: false } };
    }
    const limit = surge
      ? `${budget.surging} ${budget.surging === 1 ? 'replacement' : 'replacements'} on the way, and max_surge is ${maxSurge}`
      : `${budget.unavailable} of ${budget.wanted} copies unavailable, and migrate.max_parallel is ${maxParallel}`;
    return { reason: () => (surge || maxParallel > 0 ? `waiting its turn: ${limit}; ${whatIsMissing(group)}` : limit) };
  }
}
