import { Fields, NO_ID, type Json } from '../import/fields.js';
import { asGiven, upcastersOf, type Change, type Lineage } from '../import/lineage.js';
import { jobTypeSchema } from '../jobspec/index.js';
import { BEFORE_DROVER, type Grant, type GrantedNetwork } from './imported.js';
import type { Allocation } from './model.js';
import type { TaskState } from './report.js';
import { taskStateOf, taskStatesOf } from './upcast-tasks.js';

const addNamespace: Change<null> = (alloc) =>
  alloc.text('Namespace') ? null : { Namespace: alloc.object('Job').text('Namespace') || 'default' };

function networksIn(flat: Fields): Json[] {
  return flat.list('Networks').map(({ json }) => json);
}

// `Resources` is only the sum of the other two, so it is never a source.
const gatherResources: Change<null> = (alloc) => {
  if (alloc.has('AllocatedResources') || !(alloc.has('TaskResources') || alloc.has('SharedResources'))) return null;
  const byDimension = (flat: Fields): Json => ({
    Cpu: { CpuShares: flat.whole('CPU') },
    Memory: { MemoryMB: flat.whole('MemoryMB'), MemoryMaxMB: flat.whole('MemoryMaxMB') },
    Networks: networksIn(flat),
  });
  const shared = alloc.object('SharedResources');
  return {
    AllocatedResources: {
      Tasks: Object.fromEntries(alloc.entries('TaskResources').map(([name, flat]) => [name, byDimension(flat)])),
      Shared: { DiskMB: shared.whole('DiskMB'), Networks: networksIn(shared) },
    },
  };
};

const listSharedPorts: Change<null> = (alloc) => {
  const resources = alloc.object('AllocatedResources');
  const shared = resources.object('Shared');
  const Ports = shared
    .list('Networks')
    .flatMap((network) =>
      [...network.list('ReservedPorts'), ...network.list('DynamicPorts')].map(
        (port) => port.with({ HostIP: network.text('IP') }).json,
      ),
    );
  if (shared.has('Ports') || Ports.length === 0) return null;
  return { AllocatedResources: resources.with({ Shared: shared.with({ Ports }).json }).json };
};

export const ALLOCATION_LINEAGE: Lineage<null> = [
  [addNamespace, gatherResources], // 1: before 0.9
  [listSharedPorts], // 2: 0.9 to 0.11
  [], // 3: since 0.12
];

function portOf(port: Fields): GrantedNetwork['staticPorts'][number] {
  return { label: port.text('Label'), value: port.whole('Value'), to: port.integer('To') };
}

function networkOf(network: Fields): GrantedNetwork {
  return {
    mode: network.text('Mode'),
    device: network.text('Device'),
    cidr: network.text('CIDR'),
    address: network.text('IP'),
    mbits: network.whole('MBits'),
    staticPorts: network.list('ReservedPorts').map(portOf),
    dynamicPorts: network.list('DynamicPorts').map(portOf),
  };
}

function grantOf(resources: Fields): Grant {
  const shared = resources.object('Shared');
  return {
    tasks: resources.entries('Tasks').map(([name, task]) => ({
      name,
      cpuMhz: task.object('Cpu').whole('CpuShares'),
      memoryMiB: task.object('Memory').whole('MemoryMB'),
      memoryMaxMiB: task.object('Memory').whole('MemoryMaxMB'),
      networks: task.list('Networks').map(networkOf),
    })),
    networks: shared.list('Networks').map(networkOf),
    ports: shared.list('Ports').map((port) => ({ ...portOf(port), address: port.text('HostIP') })),
  };
}

/** Clients print a task's resources only if it has a state. */
function endedTasks(alloc: Fields, grant: Grant): TaskState[] {
  const tasks = taskStatesOf(alloc);
  const known = new Set(['', ...tasks.map(({ name }) => name)]);
  const unreported = grant.tasks.filter(({ name }) => !known.has(name));
  const blank = new Fields({});
  return [...tasks, ...unreported.map(({ name }) => taskStateOf(name, blank))].map((task) => ({
    ...task,
    state: 'dead',
  }));
}

interface Ending extends Pick<Allocation, 'status' | 'description'> {
  readonly desiredStatus: string;
}

function endingOf(alloc: Fields): Ending {
  const status = alloc.text('ClientStatus');
  if (status === 'complete' || status === 'failed' || status === 'lost') {
    return {
      status,
      description: alloc.text('ClientDescription'),
      desiredStatus: alloc.text('DesiredStatus') || 'stop',
    };
  }
  const description = `Imported from Nomad${status && `, where it was ${status}`}`;
  return { status: 'complete', description, desiredStatus: 'stop' };
}

/** It is history: ended, of no job here, and holding no port. Its indexes are those of the commit that holds it. */
export function adoptAllocation(alloc: Fields): Omit<Allocation, 'v'> {
  const job = alloc.object('Job');
  const resources = alloc.object('AllocatedResources');
  const grant = grantOf(resources);
  const { desiredStatus, ...ending } = endingOf(alloc);
  const [name, nodeId] = [alloc.text('Name'), alloc.text('NodeID') || NO_ID];
  const jobVersion = job.has('Version') ? job.whole('Version') : alloc.whole('JobVersion');
  const createTimeMs = alloc.timeMs('CreateTime') ?? 0;
  const modifyTimeMs = alloc.timeMs('ModifyTime') ?? createTimeMs;
  const healthy = alloc.object('DeploymentStatus').flag('Healthy');
  return {
    id: alloc.text('ID') || NO_ID,
    namespace: alloc.text('Namespace') || 'default',
    jobId: alloc.text('JobID') || job.text('ID') || NO_ID,
    jobCreateIndex: BEFORE_DROVER,
    jobVersion,
    jobType: jobTypeSchema.catch('service').parse(job.text('Type') || alloc.text('JobType')),
    group: alloc.text('TaskGroup') || job.list('TaskGroups')[0]?.text('Name') || 'unknown',
    slot: Number(/\[(\d{1,9})\]$/.exec(name)?.[1] ?? 0),
    evalId: alloc.text('EvalID') || NO_ID,
    deploymentId: null,
    canary: false,
    nodeId,
    nodeName: alloc.text('NodeName') || nodeId,
    nodesEvaluated: alloc.object('Metrics').whole('NodesEvaluated'),
    address: grant.networks[0]?.address || '0.0.0.0',
    resources: {
      cpuMhz: grant.tasks.reduce((sum, task) => sum + task.cpuMhz, 0),
      memoryMiB: grant.tasks.reduce((sum, task) => sum + task.memoryMiB, 0),
      diskMiB: resources.object('Shared').whole('DiskMB'),
    },
    oversubscribed: false,
    ports: [],
    previousId: alloc.text('PreviousAllocation') || null,
    preempts: [],
    waitsFor: [],
    inherits: [],
    reschedules: [],
    stop: { reason: 'not-needed', skipShutdownDelay: false, index: 0 },
    migration: null,
    ...ending,
    endedAtMs: modifyTimeMs,
    lostAtMs: null,
    reconnected: false,
    reportSeq: 0,
    started: false,
    serving: false,
    tasks: endedTasks(alloc, grant),
    services: [],
    healthRound: 0,
    health:
      healthy === undefined ? null : { healthy, timeMs: alloc.object('DeploymentStatus').timeMs('Timestamp') ?? 0 },
    proven: false,
    nextId: alloc.text('NextAllocation') || null,
    preemptedBy: alloc.text('PreemptedByAllocation') || null,
    followupEvalId: null,
    imported: { atMs: 0, name, jobVersion, desiredStatus, desiredDescription: alloc.text('DesiredDescription'), grant },
    createIndex: 0,
    modifyIndex: 0,
    createTimeMs,
    modifyTimeMs,
  };
}

export const allocationUpcasters = upcastersOf(ALLOCATION_LINEAGE, asGiven, () => null, adoptAllocation);
