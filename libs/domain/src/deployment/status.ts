import { countsAsHealthy, type Allocation } from '../allocation/model.js';
import { slotKey } from '../group/slots.js';
import { groupKey } from '../job/model.js';
import { oldestFirst } from '../state/order.js';
import type { State } from '../state/state.js';
import {
  awaitsPromotion,
  type Deployment,
  type DeploymentGroup,
  type DeploymentOutcome,
  type GroupTally,
} from './model.js';

export function membersOf(state: State, deployment: Deployment, group: string): Allocation[] {
  return state.allocationsByGroup
    .view(groupKey(deployment, group))
    .filter(({ deploymentId }) => deploymentId === deployment.id);
}

/** What the status shows and what promotion checks. Two healthy copies in one slot are one. */
export function countHealthy(members: readonly Allocation[]): number {
  return new Set(members.filter(countsAsHealthy).map(slotKey)).size;
}

export function healthyCanaries(state: State, deployment: Deployment, group: string): number {
  return countHealthy(membersOf(state, deployment, group).filter(({ canary }) => canary));
}

export function tallyOf(state: State, deployment: Deployment, group: string): GroupTally {
  const final = deployment.outcome?.tallies.find((tally) => tally.group === group);
  if (final) return final;
  const members = membersOf(state, deployment, group);
  const promoted = new Set(deployment.promotedIds);
  const canaries = members.filter(({ id, canary }) => canary || promoted.has(id));
  return {
    group,
    placed: members.length,
    healthy: countHealthy(members),
    unhealthy: members.filter(({ health }) => health?.healthy === false).length,
    canaryIds: canaries.sort(oldestFirst).map(({ id }) => id),
  };
}

const OUTCOMES: Readonly<Record<DeploymentOutcome['reason'], string>> = {
  healthy: 'Deployment completed successfully',
  'progress-deadline': 'Failed due to progress deadline',
  unhealthy: 'Failed due to unhealthy allocations',
  operator: 'Deployment marked as failed',
  'newer-version': 'Cancelled due to newer version of job',
  'job-stopped': 'Cancelled because job is stopped',
};

function describe({ status, outcome, groups }: Deployment): string {
  if (outcome) {
    const rollback = outcome.revertedTo === null ? '' : ` - rolling back to job version ${outcome.revertedTo}`;
    return OUTCOMES[outcome.reason] + rollback;
  }
  if (status === 'paused') return 'Deployment is paused';
  const waiting = groups.filter(awaitsPromotion);
  if (waiting.length === 0) return 'Deployment is running';
  return waiting.every(({ autoPromote }) => autoPromote)
    ? 'Deployment is running pending automatic promotion'
    : 'Deployment is running but requires manual promotion';
}

export type GroupStatus = DeploymentGroup & GroupTally & { readonly requireProgressByMs: number | null };

export interface DeploymentStatus {
  readonly description: string;
  readonly groups: readonly GroupStatus[];
}

export function deploymentStatus(state: State, deployment: Deployment): DeploymentStatus {
  return {
    description: describe(deployment),
    groups: deployment.groups.map((group) =>
      Object.assign({}, group, tallyOf(state, deployment, group.group), {
        requireProgressByMs: group.progressDeadlineMs > 0 ? group.progressAtMs + group.progressDeadlineMs : null,
      }),
    ),
  };
}
