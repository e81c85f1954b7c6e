import type { Decision } from '../state/draft.js';
import { DONE, refuse, type Refusal } from '../state/result.js';
import type { State } from '../state/state.js';
import { ONLY, type Authority } from './model.js';

/** Undefined in the authoritative region. */
export function authorityOf(state: State): Authority | undefined {
  return state.authority.get(ONLY);
}

/** The API forwards such writes, so this is met only when its settings differ from the writer's. */
export function refuseIfFollower(state: State): Refusal | null {
  const authority = authorityOf(state);
  if (!authority) return null;
  return refuse(
    'invalid',
    `ACLs, node pools and namespaces are written in the authoritative region, "${authority.region}"`,
  );
}

/** Puts the writer's setting in the log, so that no rule depends on a process's flags. Null: this region itself. */
export function declareAuthority(state: State, region: string | null): Decision {
  const known = authorityOf(state)?.region ?? null;
  return { result: DONE, events: known === region ? [] : [{ type: 'AuthoritySet', region }] };
}
