import { managedPools } from '../fleet/pools.js';
import { liveJobsWhere } from '../job/summary.js';
import type { State } from '../state/state.js';
import type { Shared } from './model.js';

function usageOfPool(state: State, name: string): string | null {
  const nodes = state.nodesByPool.get(name).length;
  if (nodes > 0) return `has nodes (${nodes})`;
  const managed = managedPools(state).find(({ joins, replicas }) => joins === name && replicas > 0);
  if (managed) return `is joined by the managed pool "${managed.name}"`;
  const jobs = liveJobsWhere(state, (spec) => spec.NodePool === name);
  return jobs ? `has non-terminal jobs: ${jobs}` : null;
}

/** Why this region still needs the pool or namespace, if it does: "has nodes (2)". */
export function usageOf(state: State, { kind, name }: Shared): string | null {
  if (kind === 'pool') return usageOfPool(state, name);
  const jobs = liveJobsWhere(state, (spec) => spec.Namespace === name);
  if (jobs) return `has non-terminal jobs: ${jobs}`;
  const variables = state.variablesByNamespace.get(name).length;
  return variables > 0 ? `has variables (${variables})` : null;
}
