import { isLive } from '../allocation/model.js';
import type { Draft } from '../state/draft.js';
import { oldestFirst } from '../state/order.js';
import type { State } from '../state/state.js';
import type { Deployment, DeploymentGroup } from './model.js';
import { healthyCanaries, membersOf } from './status.js';

/** Why the group cannot be promoted yet, if it cannot. */
export function unreadyCanaries(state: State, deployment: Deployment, goal: DeploymentGroup): string | null {
  const healthy = healthyCanaries(state, deployment, goal.group);
  if (healthy >= goal.desiredCanaries) return null;
  return `Task group "${goal.group}" has ${healthy}/${goal.desiredCanaries} healthy allocations`;
}

export function promote(draft: Draft, deployment: Deployment, goals: readonly DeploymentGroup[]): void {
  const groups = goals.map(({ group }) => group);
  const canaries = groups
    .flatMap((group) => membersOf(draft.state, deployment, group))
    .filter((alloc) => alloc.canary && isLive(alloc));
  const canaryIds = canaries.sort(oldestFirst).map(({ id }) => id);
  draft.emit({ type: 'DeploymentPromoted', deploymentId: deployment.id, groups, canaryIds });
}
