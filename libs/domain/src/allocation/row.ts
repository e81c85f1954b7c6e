import type { Moment } from '../state/state.js';
import type { Allocation, Placement } from './model.js';

type Progress = Omit<Allocation, keyof Placement | 'createIndex' | 'modifyIndex' | 'createTimeMs' | 'modifyTimeMs'>;

const FRESH: Progress = {
  stop: null,
  migration: null,
  status: 'pending',
  description: '',
  endedAtMs: null,
  lostAtMs: null,
  reconnected: false,
  reportSeq: 0,
  started: false,
  serving: false,
  tasks: [],
  services: [],
  healthRound: 0,
  health: null,
  proven: false,
  nextId: null,
  preemptedBy: null,
  followupEvalId: null,
};

// Field by field, because V8 gives each copy that a spread makes a new hidden class, which slows every rule that reads it.
function rowOf(
  placement: Placement,
  progress: Progress,
  createIndex: number,
  createTimeMs: number,
  at: Moment,
): Allocation {
  const row: Allocation = {
    v: placement.v,
    id: placement.id,
    namespace: placement.namespace,
    jobId: placement.jobId,
    jobCreateIndex: placement.jobCreateIndex,
    jobVersion: placement.jobVersion,
    jobType: placement.jobType,
    group: placement.group,
    slot: placement.slot,
    evalId: placement.evalId,
    deploymentId: placement.deploymentId,
    canary: placement.canary,
    nodeId: placement.nodeId,
    nodeName: placement.nodeName,
    nodesEvaluated: placement.nodesEvaluated,
    census: placement.census,
    scores: placement.scores,
    address: placement.address,
    resources: placement.resources,
    oversubscribed: placement.oversubscribed,
    ports: placement.ports,
    previousId: placement.previousId,
    preempts: placement.preempts,
    waitsFor: placement.waitsFor,
    inherits: placement.inherits,
    reschedules: placement.reschedules,
    stop: progress.stop,
    migration: progress.migration,
    status: progress.status,
    description: progress.description,
    endedAtMs: progress.endedAtMs,
    lostAtMs: progress.lostAtMs,
    reconnected: progress.reconnected,
    reportSeq: progress.reportSeq,
    started: progress.started,
    serving: progress.serving,
    tasks: progress.tasks,
    services: progress.services,
    healthRound: progress.healthRound,
    health: progress.health,
    proven: progress.proven,
    nextId: progress.nextId,
    preemptedBy: progress.preemptedBy,
    followupEvalId: progress.followupEvalId,
    createIndex,
    modifyIndex: at.index,
    createTimeMs,
    modifyTimeMs: at.timeMs,
  };
  if (progress.imported) row.imported = progress.imported;
  return row;
}

export function newAllocation(placement: Placement, at: Moment): Allocation {
  return rowOf(placement, FRESH, at.index, at.timeMs, at);
}

export function changedAllocation(before: Allocation, patch: Partial<Allocation>, at: Moment): Allocation {
  return Object.assign(rowOf(before, before, before.createIndex, before.createTimeMs, at), patch);
}
