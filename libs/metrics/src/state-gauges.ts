import { hasEnded, isActive, nodeStatusSchema, takesWork } from '#libs/domain';
import type { AllocationStatus, Deployment, Evaluation, Node, State } from '#libs/domain';
import { countBy, type Gauge } from './gauge.js';

interface Replica {
  readonly state: State;
  /** The writer's time, which stamped the rows. */
  readonly nowMs: () => number;
}

const ALLOCATION_STATUSES: readonly AllocationStatus[] = [
  'pending',
  'running',
  'complete',
  'failed',
  'lost',
  'unknown',
];

function oldestSeconds(nowMs: number, timesMs: readonly number[]): number {
  return timesMs.reduce((oldest, timeMs) => Math.max(oldest, nowMs - timeMs), 0) / 1000;
}

function blockedWork({ state, nowMs }: Replica): Gauge[] {
  const { blockedEvaluationsByJob: byJob } = state;
  const blocked = (): Evaluation[] => byJob.names().flatMap((job) => byJob.get(job));
  return [
    { name: 'drover_blocked_evaluations', help: 'Evaluations that wait for room', read: () => blocked().length },
    {
      name: 'drover_blocked_allocations',
      help: 'Copies that those evaluations could not place',
      read: () =>
        blocked().reduce((sum, { failures }) => failures.reduce((all, { unplaced }) => all + unplaced, sum), 0),
    },
    {
      name: 'drover_blocked_oldest_seconds',
      help: 'How long the oldest blocked evaluation has waited',
      read: () =>
        oldestSeconds(
          nowMs(),
          blocked().map(({ createTimeMs }) => createTimeMs),
        ),
    },
  ];
}

function drains({ state, nowMs }: Replica): Gauge[] {
  const draining = (): Node[] => state.nodesByCondition.get('draining');
  return [
    { name: 'drover_drains_active', help: 'Nodes that are draining', read: () => draining().length },
    {
      name: 'drover_drains_waiting',
      help: 'Nodes that wait their turn in a drain of several',
      read: () =>
        state.drainOperationsByStatus
          .get('draining')
          .flatMap(({ nodes }) => nodes)
          .filter(({ status }) => status === 'waiting').length,
    },
    {
      name: 'drover_drain_remaining_allocations',
      help: 'Allocations that have not ended on draining nodes',
      read: () =>
        draining()
          .flatMap(({ id }) => state.allocationsByNode.get(id))
          .filter((alloc) => !hasEnded(alloc)).length,
    },
    {
      name: 'drover_drain_oldest_seconds',
      help: 'How long the oldest drain has run',
      read: () =>
        oldestSeconds(
          nowMs(),
          draining().flatMap(({ drain }) => drain?.startedAtMs ?? []),
        ),
    },
    {
      name: 'drover_rebalances_active',
      help: 'Rebalances in progress',
      read: () => state.rebalancesByStatus.get('running').length,
    },
  ];
}

function deployments({ state, nowMs }: Replica): Gauge[] {
  const active = (): Deployment[] => state.deployments.all().filter(isActive);
  return [
    {
      name: 'drover_deployments_active',
      help: 'Deployments in progress',
      label: 'status',
      read: () => countBy(active(), ['running', 'paused'], ({ status }) => status),
    },
    {
      name: 'drover_deployment_oldest_seconds',
      help: 'How long the oldest of those has run',
      read: () =>
        oldestSeconds(
          nowMs(),
          active().map(({ createTimeMs }) => createTimeMs),
        ),
    },
  ];
}

/** The region as a replica has it. Each service reports the same, give or take its lag. */
export function stateGauges(replica: Replica): Gauge[] {
  const { state } = replica;
  return [
    ...blockedWork(replica),
    ...drains(replica),
    ...deployments(replica),
    {
      name: 'drover_nodes',
      help: 'Nodes',
      label: 'status',
      read: () => countBy(state.nodes.all(), nodeStatusSchema.options, ({ status }) => status),
    },
    {
      name: 'drover_nodes_eligible',
      help: 'Nodes that are ready and take new work',
      read: () => state.nodes.all().filter(takesWork).length,
    },
    {
      name: 'drover_allocations',
      help: 'Allocations that have not been garbage-collected',
      label: 'status',
      read: () => countBy(state.allocations.all(), ALLOCATION_STATUSES, ({ status }) => status),
    },
  ];
}
