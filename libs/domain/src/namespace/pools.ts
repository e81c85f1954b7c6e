import { matchesAny } from '../constraint/index.js';
import { ALL_POOL, DEFAULT_POOL } from '../pool/model.js';
import { refuse, type Refusal } from '../state/result.js';
import type { State } from '../state/state.js';
import type { PoolRules } from './model.js';

/** Each is tried against every job that is submitted. */
const MAX_PATTERNS = 256;
const PATTERN = /^[a-zA-Z0-9_*-]{1,128}$/;

/** The pool of a job that names none. */
export function defaultPoolOf(state: State, namespace: string): string {
  return state.namespaces.get(namespace)?.pools?.default ?? DEFAULT_POOL;
}

export function refuseOutdatedDefault(state: State, namespace: string, assumed: string | undefined): Refusal | null {
  if (assumed === undefined || assumed === defaultPoolOf(state, namespace)) return null;
  return refuse('conflict', `the default node pool of namespace "${namespace}" has just changed; try again`);
}

export function refusePoolRules(state: State, { default: pool, allowed, denied }: PoolRules): Refusal | null {
  if (allowed !== null && denied.length > 0)
    return refuse('invalid', 'a namespace takes allowed or denied node pools, not both');
  const patterns = [...(allowed ?? []), ...denied];
  if (patterns.length > MAX_PATTERNS) return refuse('invalid', `a namespace names ${MAX_PATTERNS} node pools at most`);
  const bad = patterns.find((pattern) => !PATTERN.test(pattern));
  if (bad !== undefined)
    return refuse('invalid', `${JSON.stringify(bad)} is not a node pool's name, or one with "*" in it`);
  if (!state.pools.get(pool)) return refuse('invalid', `the default node pool ${JSON.stringify(pool)} does not exist`);
  return matchesAny(denied, pool) ? refuse('invalid', `the default node pool "${pool}" cannot be denied`) : null;
}

export function refusePoolFor(state: State, namespace: string, pool: string): Refusal | null {
  const rules = state.namespaces.get(namespace)?.pools;
  if (!rules || pool === rules.default) return null;
  // The pool of every node would be a way round a denial.
  const denied = matchesAny(rules.denied, pool) || (pool === ALL_POOL && rules.denied.length > 0);
  if (!denied && (rules.allowed === null || matchesAny(rules.allowed, pool))) return null;
  return refuse('forbidden', `namespace "${namespace}" does not allow jobs to use node pool "${pool}"`);
}
