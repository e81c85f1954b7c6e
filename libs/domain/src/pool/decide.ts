import { undergo } from '../node/status.js';
import { refuseIfFollower } from '../region/authority.js';
import { usageOf } from '../region/usage.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { byId } from '../state/order.js';
import { DONE, refuse, type Refusal, type Result } from '../state/result.js';
import { isBuiltInPool, POOL_NAME, type PoolCommand, type PoolSettings } from './model.js';

export function refusePoolName(name: string): Refusal | null {
  if (POOL_NAME.test(name)) return null;
  return refuse('invalid', `invalid node pool name ${JSON.stringify(name)}: use 1 to 128 letters, digits, "-" or "_"`);
}

/** The nodes that were waiting for the pool are ready in the same commit. */
export function applyPool(draft: Draft, settings: PoolSettings): void {
  draft.emit({ type: 'PoolApplied', ...settings });
  for (const { id } of draft.state.nodesByPool.get(settings.name).sort(byId)) undergo(draft, id, 'pool-arrived');
}

export const poolDeciders: Deciders<PoolCommand> = {
  ApplyPool(draft, { type: _, ...settings }): Result {
    const { name } = settings;
    if (isBuiltInPool(name)) return refuse('invalid', `modifying node pool "${name}" is not allowed: it is built in`);
    const refusal = refusePoolName(name) ?? refuseIfFollower(draft.state);
    if (refusal) return refusal;
    applyPool(draft, settings);
    return DONE;
  },

  DeletePool(draft, { name }): Result {
    const { state } = draft;
    if (isBuiltInPool(name)) return refuse('invalid', `deleting node pool "${name}" is not allowed: it is built in`);
    const refusal = refuseIfFollower(state);
    if (refusal) return refusal;
    if (!state.pools.get(name)) return refuse('not-found', 'node pool not found');
    const usage = usageOf(state, { kind: 'pool', name });
    if (usage) return refuse('conflict', `node pool "${name}" ${usage}`);
    const namespace = state.namespaces.all().find(({ pools }) => pools?.default === name);
    if (namespace) return refuse('conflict', `node pool "${name}" is the default of namespace "${namespace.name}"`);
    draft.emit({ type: 'PoolDeleted', name });
    return DONE;
  },
};
