import {
  currentVersion,
  isActive,
  isLive,
  JOB_VERSION,
  planFleet,
  planJob,
  previewDrain,
  previewRebalance,
  schedulerOf,
  type Command,
  type DrainSpec,
  type Inputs,
  type JobSpec,
  type State,
} from '#libs/domain';
import { editedJob, randomJob } from './jobs.js';
import type { Random } from './random.js';

/** Alike on purpose: one is a prefix of another, and two differ only in their namespace. */
const JOB_NAMES = [
  ['default', 'web'],
  ['team', 'web'],
  ['default', 'web-1'],
] as const;

type Wish = (state: State, random: Random) => Command | undefined;

function anyOf<Row extends { createIndex: number }>(
  random: Random,
  rows: Row[],
  keyOf: (row: Row) => string,
): Row | undefined {
  return random.any(rows.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)));
}

function register(spec: JobSpec, enforceIndex: number | null = null): Command {
  const flags = { preserveCounts: false, preserveResources: false };
  return { type: 'RegisterJob', job: { v: JOB_VERSION, spec }, submission: null, enforceIndex, ...flags };
}

function aboutJob(
  wish: (
    name: { namespace: string; jobId: string },
    spec: JobSpec,
    random: Random,
    version: { version: number; createIndex: number },
  ) => Command,
): Wish {
  return (state, random) => {
    const job = anyOf(random, state.jobs.all(), state.jobs.keyOf);
    if (!job) return undefined;
    const version = currentVersion(state, job);
    return wish({ namespace: job.namespace, jobId: job.jobId }, version.job.spec, random, version);
  };
}

function aboutNode(wish: (nodeId: string, random: Random) => Command): Wish {
  return (state, random) => {
    const node = anyOf(random, state.nodes.all(), state.nodes.keyOf);
    return node && wish(node.id, random);
  };
}

function aboutDeployment(wish: (deploymentId: string, random: Random, state: State) => Command): Wish {
  return (state, random) => {
    const deployment = anyOf(random, state.deployments.all().filter(isActive), state.deployments.keyOf);
    return deployment && wish(deployment.id, random, state);
  };
}

function drainSpec(random: Random): DrainSpec {
  return { deadlineMs: random.pick(0, 0, 0, 10_000, 30_000, 30_000, -1000), ignoreSystemJobs: random.chance(0.2) };
}

export const runNewJob: Wish = (state, random) => {
  const [namespace, id] = random.any(JOB_NAMES.filter(([space, name]) => !state.jobs.get(`${space}/${name}`))) ?? [];
  return namespace && id && register(randomJob(random, namespace, id));
};

const drainSeveral: Wish = (state, random) => {
  const nodeIds = state.nodes
    .all()
    .map(({ id }) => id)
    .sort()
    .filter(() => random.chance(0.4));
  return {
    type: 'StartDrainOperation',
    nodeIds,
    selection: 'some',
    maxNodes: random.between(1, 2),
    spec: drainSpec(random),
    meta: {},
  };
};

const cancelSeveral: Wish = (state, random) => {
  const operation = anyOf(random, state.drainOperationsByStatus.get('draining'), state.drainOperations.keyOf);
  return operation && { type: 'CancelDrainOperation', operationId: operation.id, markEligible: true };
};

const takeBackNode: Wish = (state, random) => {
  const node = anyOf(
    random,
    state.nodes.all().filter(({ eligible }) => !eligible),
    state.nodes.keyOf,
  );
  return node && { type: 'CancelDrain', nodeId: node.id, markEligible: random.chance(0.9), meta: {} };
};

const stopAllocation: Wish = (state, random) => {
  const alloc = anyOf(random, state.allocations.all().filter(isLive), state.allocations.keyOf);
  return alloc && { type: 'StopAllocation', allocId: alloc.id, skipShutdownDelay: false };
};

const judge = aboutDeployment((deploymentId, random, state) => {
  const undecided = state.allocations
    .all()
    .filter((alloc) => alloc.deploymentId === deploymentId && alloc.serving && !alloc.health);
  const ids = undecided.map(({ id }) => id).sort();
  const unhealthyIds = random.chance(0.15) ? ids.splice(0, 1) : [];
  return { type: 'JudgeAllocations', deploymentId, healthyIds: ids, unhealthyIds };
});

const dispatch = aboutJob((name, { Periodic }) =>
  Periodic
    ? { type: 'ForceLaunch', ...name }
    : { type: 'DispatchJob', ...name, payload: null, meta: {}, idPrefix: '', idempotencyToken: '', priority: null },
);

const configureScheduler: Wish = (state, random) => {
  const on = random.chance(0.8);
  const preemption = { service: on, batch: on, system: on, sysbatch: on };
  return { type: 'ConfigureScheduler', settings: { ...schedulerOf(state), preemption }, enforceIndex: null };
};

const impersonate: Wish = (state, random) => {
  const node = anyOf(random, state.nodesByCondition.get('ready'), state.nodes.keyOf);
  return (
    node && {
      type: 'RegisterNode',
      nodeId: node.id,
      secretHash: 'stolen',
      profile: { ...node, name: 'impostor' },
      reports: [],
    }
  );
};

const WISHES: readonly (readonly [number, Wish])[] = [
  [6, runNewJob],
  [
    18,
    aboutJob((_, spec, random, { createIndex }) =>
      register(editedJob(random, spec), random.chance(0.3) ? createIndex : null),
    ),
  ],
  [
    3,
    aboutJob((name, spec, random) => ({
      type: 'ScaleJob',
      ...name,
      group: spec.TaskGroups[0]?.Name ?? 'a',
      count: random.between(0, 5),
      message: '',
      error: false,
      meta: {},
      enforceIndex: null,
    })),
  ],
  [
    3,
    aboutJob((name, _, random) => ({ type: 'StopJob', ...name, purge: random.chance(0.6), skipShutdownDelay: false })),
  ],
  [
    1,
    aboutJob((name, _, random, { version }) => ({
      type: 'RevertJob',
      ...name,
      version: random.between(0, version),
      enforcePriorVersion: null,
    })),
  ],
  [2, aboutJob((name, _, random) => ({ type: 'EvaluateJob', ...name, forceReschedule: random.chance(0.5) }))],
  [12, aboutNode((nodeId, random) => ({ type: 'SetDrain', nodeId, spec: drainSpec(random), meta: {} }))],
  [10, takeBackNode],
  [1, aboutNode((nodeId, random) => ({ type: 'SetEligibility', nodeId, eligible: random.chance(0.5) }))],
  [0.5, aboutNode((nodeId) => ({ type: 'PurgeNode', nodeId }))],
  [2, drainSeveral],
  [1, cancelSeveral],
  [
    3,
    (_, random) => ({
      type: random.chance(0.85) ? 'StartRebalance' : 'CancelRebalance',
      pool: random.pick('default', 'all'),
      stateful: true,
    }),
  ],
  [
    9,
    aboutDeployment((deploymentId, random) => ({
      type: 'PromoteDeployment',
      deploymentId,
      groups: random.chance(0.8) ? null : ['a'],
    })),
  ],
  [1, aboutDeployment((deploymentId) => ({ type: 'FailDeployment', deploymentId }))],
  [
    3,
    aboutDeployment((deploymentId, random) => ({ type: 'PauseDeployment', deploymentId, paused: random.chance(0.4) })),
  ],
  [3, dispatch],
  [1, configureScheduler],
  [2, judge],
  [2, stopAllocation],
  [4, () => ({ type: 'CollectGarbage' })],
  [0.5, impersonate],
];

/** What an operator asks for next, going by a replica that may be behind. */
export function nextCommand(state: State, random: Random): Command | undefined {
  return random.weighted(WISHES)?.(state, random);
}

/** Previews run on a live replica, so one that failed to undo itself would make that replica differ from the log. */
export function preview(state: State, command: Command, inputs: Inputs): void {
  if (command.type === 'RegisterJob') planJob(state, command.job.spec, inputs);
  else if (command.type === 'ApplyFleet') planFleet(state, command.declaration, inputs);
  else if (command.type === 'StartRebalance') previewRebalance(state, command.pool, inputs);
  else if (command.type === 'SetDrain' || command.type === 'StartDrainOperation') previewDrain(state, command, inputs);
}
