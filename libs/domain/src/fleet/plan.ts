import { rehearse, type Inputs } from '../state/draft.js';
import type { State } from '../state/state.js';
import { consequencesOf, type Consequences, type Sees } from './decide.js';
import type { Declaration } from './model.js';
import { rostersOf, type Roster } from './roster.js';

/** How many members of a pool would be kept, added, replaced by another shape, and removed. */
export interface PoolPlan {
  readonly name: string;
  readonly status: 'active' | 'retiring';
  readonly desired: number;
  readonly keep: number;
  readonly add: number;
  readonly replace: number;
  readonly remove: number;
}

export interface FleetPlan extends Consequences {
  readonly pools: readonly PoolPlan[];
}

function planPool({ pool, all, serving, outdated }: Roster): PoolPlan {
  const keep = Math.min(serving.length - outdated.length, pool.replicas);
  const replace = Math.min(outdated.length, pool.replicas - keep);
  const counts = { keep, replace, add: pool.replicas - keep - replace, remove: all.length - keep - replace };
  return { name: pool.name, status: pool.retiring ? 'retiring' : 'active', desired: pool.replicas, ...counts };
}

/** What applying the spec would come to. It changes nothing. */
export function planFleet(state: State, declaration: Declaration, inputs: Inputs, sees?: Sees): FleetPlan {
  return rehearse(state, inputs, (draft) => {
    const consequences = consequencesOf(draft, declaration, sees);
    draft.emit({ type: 'FleetApplied', declaration, givenUp: consequences.stranded });
    return { ...consequences, pools: rostersOf(state).map(planPool) };
  });
}
