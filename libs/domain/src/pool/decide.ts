import { liveJobsWhere } from '../job/summary.js';
import type { Deciders } from '../state/decide.js';
import { DONE, refuse, type Refusal, type Result } from '../state/result.js';
import { ALL_POOL, DEFAULT_POOL, type PoolCommand } from './model.js';

const NAME = /^[a-zA-Z0-9_-]{1,128}$/;

export function refusePoolName(name: string): Refusal | null {
  if (NAME.test(name)) return null;
  return refuse('invalid', `invalid node pool name ${JSON.stringify(name)}: use 1 to 128 letters, digits, "-" or "_"`);
}

function isBuiltIn(name: string): boolean {
  return name === DEFAULT_POOL || name === ALL_POOL;
}

export const poolDeciders: Deciders<PoolCommand> = {
  ApplyPool(draft, { name, description, meta }): Result {
    if (isBuiltIn(name)) return refuse('invalid', `modifying node pool "${name}" is not allowed: it is built in`);
    const refusal = refusePoolName(name);
    if (refusal) return refusal;
    draft.emit({ type: 'PoolApplied', name, description, meta });
    return DONE;
  },

  DeletePool(draft, { name }): Result {
    const { state } = draft;
    if (isBuiltIn(name)) return refuse('invalid', `deleting node pool "${name}" is not allowed: it is built in`);
    if (!state.pools.get(name)) return refuse('not-found', 'node pool not found');
    const nodes = state.nodesByPool.get(name).length;
    if (nodes > 0) return refuse('conflict', `node pool "${name}" has nodes (${nodes}). Move or purge them first.`);
    const jobs = liveJobsWhere(state, (spec) => spec.NodePool === name);
    if (jobs) return refuse('conflict', `node pool "${name}" has non-terminal jobs: ${jobs}. Stop them first.`);
    draft.emit({ type: 'PoolDeleted', name });
    return DONE;
  },
};
