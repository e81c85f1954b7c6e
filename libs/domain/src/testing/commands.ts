import type { Allocation } from '../allocation/model.js';
import type { AllocationReport } from '../allocation/report.js';
import type { DrainSpec } from '../drain/model.js';
import { JOB_VERSION } from '../job/model.js';
import type { JobSpec } from '../jobspec/index.js';
import { NODE_VERSION, type NodeProfile } from '../node/model.js';
import type { Resources } from '../resources/resources.js';
import { DEFAULT_SCHEDULER, type SchedulerSettings } from '../scheduler/model.js';
import type { Command, CommandOf } from '../state/commands.js';
import { HOUR } from './jobs.js';

type Options<Type extends Command['type']> = Partial<CommandOf<Type>>;
export type NodeOptions = Partial<NodeProfile & Resources>;

/** A node's name is also its id and its host, unless told otherwise. It has room for ten of the tests' usual copies. */
export function registerNode(nodeId: string, options: NodeOptions = {}): CommandOf<'RegisterNode'> {
  const { cpuMhz = 1000, memoryMiB = 1000, diskMiB = 100_000, ...rest } = options;
  const profile: NodeProfile = {
    v: NODE_VERSION,
    name: nodeId,
    datacenter: 'dc1',
    pool: 'default',
    nodeClass: '',
    address: '127.0.0.1',
    hostId: nodeId,
    agentVersion: '1.0.0',
    memberId: null,
    attributes: {},
    meta: {},
    drivers: ['raw_exec'],
    resources: { cpuMhz, memoryMiB, diskMiB },
    reserved: { cpuMhz: 0, memoryMiB: 0, diskMiB: 0 },
    bridge: false,
    hostVolumes: [],
    dynamicPorts: { min: 20_000, max: 32_000 },
    ...rest,
  };
  return { type: 'RegisterNode', nodeId, secretHash: `secret of ${nodeId}`, profile, reports: [] };
}

/** The next report on an allocation: by default, that it runs and answers, with no verdict yet. */
export function reportOn(alloc: Allocation, fields: Partial<AllocationReport> = {}): AllocationReport {
  const running = { status: 'running', description: '', serving: true, health: null } as const;
  return { allocId: alloc.id, seq: alloc.reportSeq + 1, ...running, tasks: [], services: [], ...fields };
}

export function registerJob(spec: JobSpec, options: Options<'RegisterJob'> = {}): CommandOf<'RegisterJob'> {
  const plain = { submission: null, enforceIndex: null, preserveCounts: false, preserveResources: false };
  return { type: 'RegisterJob', job: { v: JOB_VERSION, spec }, ...plain, ...options };
}

const WEB = { namespace: 'default', jobId: 'web' };

export function stopJob(options: Options<'StopJob'> = {}): CommandOf<'StopJob'> {
  return { type: 'StopJob', ...WEB, purge: false, skipShutdownDelay: false, ...options };
}

export function scaleJob(count: number | null, options: Options<'ScaleJob'> = {}): CommandOf<'ScaleJob'> {
  const plain = { group: 'app', message: '', error: false, meta: {}, enforceIndex: null };
  return { type: 'ScaleJob', ...WEB, count, ...plain, ...options };
}

export function revertJob(version: number, options: Options<'RevertJob'> = {}): CommandOf<'RevertJob'> {
  return { type: 'RevertJob', ...WEB, version, enforcePriorVersion: null, ...options };
}

export function evaluateJob(options: Options<'EvaluateJob'> = {}): CommandOf<'EvaluateJob'> {
  return { type: 'EvaluateJob', ...WEB, forceReschedule: false, ...options };
}

export function stopAllocation({ id }: Pick<Allocation, 'id'>): CommandOf<'StopAllocation'> {
  return { type: 'StopAllocation', allocId: id, skipShutdownDelay: false };
}

export function setEligibility(nodeId: string, eligible: boolean): CommandOf<'SetEligibility'> {
  return { type: 'SetEligibility', nodeId, eligible };
}

export const FORCE = { deadlineMs: -1000 };
export const NO_DEADLINE = { deadlineMs: 0 };
const USUAL_DRAIN: DrainSpec = { deadlineMs: HOUR, ignoreSystemJobs: false };

export function drainNode(nodeId: string, spec: Partial<DrainSpec> = {}): CommandOf<'SetDrain'> {
  return { type: 'SetDrain', nodeId, spec: { ...USUAL_DRAIN, ...spec }, meta: {} };
}

export function cancelDrain(nodeId: string, markEligible = true): CommandOf<'CancelDrain'> {
  return { type: 'CancelDrain', nodeId, markEligible, meta: {} };
}

export function drainNodes(nodeIds: string[], maxNodes = 1): CommandOf<'StartDrainOperation'> {
  return { type: 'StartDrainOperation', nodeIds, selection: 'the list', maxNodes, spec: USUAL_DRAIN, meta: {} };
}

interface Identified {
  readonly id: string;
}

export function promote({ id }: Identified, groups: string[] | null = null): CommandOf<'PromoteDeployment'> {
  return { type: 'PromoteDeployment', deploymentId: id, groups };
}

export function failDeployment({ id }: Identified): CommandOf<'FailDeployment'> {
  return { type: 'FailDeployment', deploymentId: id };
}

export function pause({ id }: Identified, paused = true): CommandOf<'PauseDeployment'> {
  return { type: 'PauseDeployment', deploymentId: id, paused };
}

export function judge({ id }: Identified, allocs: Identified[], healthy = true): CommandOf<'JudgeAllocations'> {
  const ids = allocs.map((alloc) => alloc.id);
  return {
    type: 'JudgeAllocations',
    deploymentId: id,
    healthyIds: healthy ? ids : [],
    unhealthyIds: healthy ? [] : ids,
  };
}

export const COLLECT_GARBAGE = { type: 'CollectGarbage' } as const;

export function dispatchJob(options: Options<'DispatchJob'> = {}): CommandOf<'DispatchJob'> {
  const plain = { payload: null, meta: {}, idPrefix: '', idempotencyToken: '', priority: null };
  return { type: 'DispatchJob', namespace: 'default', jobId: 'report', ...plain, ...options };
}

export function configureScheduler(changes: Partial<SchedulerSettings>): CommandOf<'ConfigureScheduler'> {
  return { type: 'ConfigureScheduler', settings: { ...DEFAULT_SCHEDULER, ...changes }, enforceIndex: null };
}
