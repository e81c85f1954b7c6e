import { z } from 'zod';
import { jobTypeSchema } from '../jobspec/index.js';
import { resourcesSchema } from '../resources/resources.js';
import { id, instant, jobIdentity, stamps, tally, whole } from '../schema/fields.js';
import { document, type History } from '../schema/versioned.js';
import { importedFactsSchema } from './imported.js';
import { serviceInstanceSchema, taskStateSchema } from './report.js';
import { allocationUpcasters } from './upcast.js';

/** Versions 1 to 3 are Nomad's. */
export const ALLOCATION_VERSION = 4;
const history: History = { type: 'allocation', version: ALLOCATION_VERSION, upcasters: allocationUpcasters };

export const portSchema = z.object({ label: id, value: whole, to: z.number().int().nullable(), static: z.boolean() });
export type Port = z.infer<typeof portSchema>;

const reschedule = z.object({ allocId: id, nodeId: id, timeMs: instant, delayMs: z.number() });
/** One earlier failure in this slot. */
export type Reschedule = z.infer<typeof reschedule>;

const census = z.object({
  nodesInPool: whole,
  /** The nodes that it could have gone to, by datacenter. */
  available: tally,
});
export type Census = z.infer<typeof census>;

/** How its node stood when it was chosen. Each runs from -1 to 1, higher is better, and one that played no part is left out. */
const scores = z.object({
  /** How full it left the node; or how empty, in a pool that spreads. */
  fit: z.number(),
  /** Less the share of its group that was there already. */
  crowding: z.number().optional(),
  /** The share of its affinities' weight that the node met. */
  affinity: z.number().optional(),
  /** 1 if no node was better for its spread. */
  spread: z.number().optional(),
  /** It had failed there or was leaving, or the node was, and nothing else had room. */
  avoided: z.literal(true).optional(),
});
export type Scores = z.infer<typeof scores>;

export const placementFields = z.object({
  v: z.literal(ALLOCATION_VERSION),
  id,
  ...jobIdentity,
  jobVersion: whole,
  jobType: jobTypeSchema,
  group: id,
  /** The index in its name. Always 0 in a system job, whose slots are nodes. */
  slot: whole,
  evalId: id,
  deploymentId: id.nullable(),
  /** True until it is promoted. */
  canary: z.boolean(),
  nodeId: id,
  nodeName: id,
  /** How many nodes it could have gone to, by pool, datacenter and eligibility. */
  nodesEvaluated: whole,
  /** Imported history has neither of these. */
  census: census.optional(),
  scores: scores.optional(),
  address: id,
  resources: resourcesSchema,
  /** Whether its pool let its tasks use up to their `memory_max` when it was placed. */
  oversubscribed: z.boolean(),
  ports: z.array(portSchema),
  previousId: id.nullable(),
  /** The allocations of a lower priority that were evicted to make room for it. */
  preempts: z.array(id),
  /** Those, and earlier copies in this slot, that have yet to exit. Its node hears of it only when none is left. */
  waitsFor: z.array(id),
  /** The room that it takes over from some of those, on the same node. It is counted once while both are there. */
  inherits: z.array(z.object({ allocId: id, resources: resourcesSchema })),
  reschedules: z.array(reschedule),
});

/** What the scheduler decides about a new allocation. */
export const placementSchema = document(history, placementFields);
export type Placement = z.infer<typeof placementSchema>;

export const stopReasonSchema = z.enum([
  'not-needed',
  'updating',
  'migrating',
  'node-drained',
  'interrupted',
  'requested',
  'rescheduled',
  'retried',
  'lost',
  'reconnected',
  'preempted',
]);
export type StopReason = z.infer<typeof stopReasonSchema>;

export const migrationSchema = z.object({
  cause: z.enum(['drain', 'rebalance']),
  /** With surge it keeps running until its replacement is healthy. */
  surge: z.boolean(),
  /** A deadline or `-force` overrode the budget. */
  forced: z.boolean(),
  targetNodeId: id.nullable(),
});
export type Migration = z.infer<typeof migrationSchema>;

export const allocationSchema = document(
  history,
  placementFields.extend({
    /** Null while it is wanted running. */
    stop: z.object({ reason: stopReasonSchema, skipShutdownDelay: z.boolean(), index: whole }).nullable(),
    migration: migrationSchema.nullable(),
    status: z.enum(['pending', 'running', 'complete', 'failed', 'lost', 'unknown']),
    description: z.string(),
    endedAtMs: instant.nullable(),
    /** While `unknown`: when it is given up for lost. */
    lostAtMs: instant.nullable(),
    /** It has been `unknown`, and came back. */
    reconnected: z.boolean(),
    reportSeq: whole,
    /** Whether the last report said `running`: the status that a reconnect brings back. */
    started: z.boolean(),
    serving: z.boolean(),
    tasks: z.array(taskStateSchema),
    services: z.array(serviceInstanceSchema),
    /** Rises when an in-place update asks for a new verdict. */
    healthRound: whole,
    health: z.object({ healthy: z.boolean(), timeMs: instant }).nullable(),
    /** It has been judged healthy in some round, so an in-place update does not make it unavailable. */
    proven: z.boolean(),
    nextId: id.nullable(),
    preemptedBy: id.nullable(),
    followupEvalId: id.nullable(),
    /** Set on history that came from Nomad. */
    imported: importedFactsSchema.optional(),
    ...stamps,
  }),
);
export type Allocation = z.infer<typeof allocationSchema>;
export type AllocationStatus = Allocation['status'];

/** Its node has reported that nothing of it runs, or it is lost. Until then it holds its resources. */
export function hasEnded({ status }: Allocation): boolean {
  return status === 'complete' || status === 'failed' || status === 'lost';
}

export function isLive(alloc: Allocation): boolean {
  return alloc.stop === null && !hasEnded(alloc);
}

export function isStopping(alloc: Allocation): boolean {
  return alloc.stop !== null && !hasEnded(alloc);
}

/** What a deployment counts. A copy that was healthy and has since gone is not. */
export function countsAsHealthy(alloc: Allocation): boolean {
  return isLive(alloc) && alloc.status !== 'unknown' && alloc.health?.healthy === true;
}

/** It answers, and nobody has judged it yet. */
export function awaitsVerdict(alloc: Allocation): boolean {
  return isLive(alloc) && alloc.serving && alloc.health === null;
}

export function allocationName({ jobId, group, slot }: Pick<Allocation, 'jobId' | 'group' | 'slot'>): string {
  return `${jobId}.${group}[${slot}]`;
}

/** Nomad's `DesiredDescription`. */
export const STOP_DESCRIPTIONS: Readonly<Record<StopReason, string>> = {
  'not-needed': 'alloc not needed due to job update',
  updating: 'alloc is being updated due to job update',
  migrating: 'alloc is being migrated',
  'node-drained': 'alloc not needed as node is tainted',
  interrupted: 'batch alloc was stopped by the drain deadline before it finished',
  requested: 'alloc was stopped by request',
  rescheduled: 'alloc was rescheduled because it failed',
  retried: 'alloc was rescheduled by request',
  lost: 'alloc is lost since its node is down',
  reconnected: 'alloc not needed due to disconnected client reconnect',
  preempted: 'alloc was preempted by one of a higher priority',
};
