import { noteMember } from '../deployment/evolve.js';
import { isActive } from '../deployment/model.js';
import { touchJob } from '../job/evolve.js';
import { runsToCompletion } from '../jobspec/index.js';
import type { Evolvers } from '../state/evolve.js';
import type { Moment, State } from '../state/state.js';
import type { AllocationEvent } from './events.js';
import { hasEnded, STOP_DESCRIPTIONS, type Allocation } from './model.js';
import type { AllocationReport } from './report.js';
import { changedAllocation, newAllocation } from './row.js';

type Patch = Partial<Allocation>;

function update(state: State, id: string | null, at: Moment, patch: (alloc: Allocation) => Patch): void {
  const before = state.allocations.get(id);
  if (!before) return;
  const after = changedAllocation(before, patch(before), at);
  const ends = hasEnded(after) && !hasEnded(before);
  if (ends) Object.assign(after, { endedAtMs: at.timeMs, lostAtMs: null, serving: false, services: [], waitsFor: [] });
  store(state, before, after, at);
  if (!ends) return;
  for (const waiting of state.allocationsByAwaited.get(before.id)) {
    update(state, waiting.id, at, ({ waitsFor }) => ({ waitsFor: waitsFor.filter((other) => other !== before.id) }));
  }
}

function store(state: State, before: Allocation | undefined, after: Allocation, at: Moment): void {
  state.allocations.put(after);
  if (before?.status !== after.status || before.stop !== after.stop) touchJob(state, after, at);
  noteMember(state, before, after, at);
}

function verdict(healthy: boolean, at: Moment): Patch {
  return { health: { healthy, timeMs: at.timeMs }, ...(healthy && { proven: true }) };
}

function reportedHealth(state: State, alloc: Allocation, report: AllocationReport, at: Moment): Patch {
  // What happens to a copy after it was told to stop says nothing of its version.
  if (alloc.stop || runsToCompletion(alloc.jobType)) return {};
  if (report.status === 'failed') return alloc.health?.healthy === false ? {} : verdict(false, at);
  if (report.health?.round !== alloc.healthRound || report.health.healthy === alloc.health?.healthy) return {};
  if (alloc.health === null) return verdict(report.health.healthy, at);
  if (!report.health.healthy) return {};
  // It recovered after its deadline. It may be relied on again, but its deployment keeps the first verdict.
  const deployment = state.deployments.get(alloc.deploymentId);
  return deployment && isActive(deployment) ? { proven: true } : verdict(true, at);
}

function reportedStatus(alloc: Allocation, { status, description }: AllocationReport): Patch {
  if (status === 'complete' && alloc.stop?.reason === 'interrupted') {
    return { status: 'failed', description: STOP_DESCRIPTIONS.interrupted };
  }
  // A report that was delayed past the node's silence does not show that the node is back.
  const stillAway = alloc.status === 'unknown' && (status === 'pending' || status === 'running');
  return {
    started: status === 'running',
    status: stillAway ? 'unknown' : status,
    description: stillAway ? alloc.description : description,
  };
}

export const allocationEvolvers: Evolvers<AllocationEvent> = {
  AllocationPlaced(state, { placement }, at): void {
    store(state, undefined, newAllocation(placement, at), at);
    update(state, placement.previousId, at, () => ({ nextId: placement.id }));
    for (const victimId of placement.preempts) update(state, victimId, at, () => ({ preemptedBy: placement.id }));
  },

  AllocationUpdated(state, { allocId, jobVersion, evalId, deploymentId }, at): void {
    update(state, allocId, at, ({ healthRound }) => ({
      jobVersion,
      evalId,
      deploymentId,
      canary: false,
      ...(deploymentId !== null && { healthRound: healthRound + 1, health: null }),
    }));
  },

  AllocationStopped(state, { allocId, reason, skipShutdownDelay }, at): void {
    update(state, allocId, at, ({ waitsFor, stop }) => ({
      stop: { reason, skipShutdownDelay, index: stop?.reason === reason ? stop.index : at.index },
      // Its node never heard of it, so there is no exit to wait for.
      ...(waitsFor.length > 0 && { status: 'complete', description: 'Stopped before it started' }),
    }));
  },

  AllocationReported(state, { report }, at): void {
    const { seq: reportSeq, tasks, serving, services } = report;
    update(state, report.allocId, at, (alloc) =>
      hasEnded(alloc)
        ? { reportSeq, tasks }
        : Object.assign(
            { reportSeq, tasks, serving, services },
            reportedStatus(alloc, report),
            reportedHealth(state, alloc, report, at),
          ),
    );
  },

  AllocationJudged(state, { allocId, healthy }, at): void {
    update(state, allocId, at, () => verdict(healthy, at));
  },

  AllocationDisconnected(state, { allocId, lostAtMs }, at): void {
    const description = 'alloc is unknown since its node is disconnected';
    update(state, allocId, at, () => ({ status: 'unknown', description, lostAtMs }));
  },

  AllocationReconnected(state, { allocId }, at): void {
    update(state, allocId, at, ({ started }) => ({
      status: started ? 'running' : 'pending',
      description: '',
      lostAtMs: null,
      reconnected: true,
    }));
  },

  AllocationLost(state, { allocId }, at): void {
    update(state, allocId, at, ({ stop }) => ({
      status: 'lost',
      description: STOP_DESCRIPTIONS.lost,
      stop: stop ?? { reason: 'lost', skipShutdownDelay: false, index: at.index },
    }));
  },

  RescheduleDeferred(state, { allocId, evalId }, at): void {
    update(state, allocId, at, () => ({ followupEvalId: evalId }));
  },

  MigrationStarted(state, { allocId, migration }, at): void {
    update(state, allocId, at, () => ({ migration }));
  },

  MigrationCancelled(state, { allocId }, at): void {
    update(state, allocId, at, () => ({ migration: null }));
  },
};
