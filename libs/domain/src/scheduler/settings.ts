import { ONLY } from '../region/model.js';
import type { State } from '../state/state.js';
import { DEFAULT_SCHEDULER, type Scheduler } from './model.js';

export function schedulerOf(state: State): Scheduler {
  return state.scheduler.get(ONLY) ?? DEFAULT_SCHEDULER;
}

export function algorithmIn(state: State, pool: string): Scheduler['algorithm'] {
  return state.pools.get(pool)?.algorithm ?? schedulerOf(state).algorithm;
}

export function oversubscribesIn(state: State, pool: string): boolean {
  return state.pools.get(pool)?.memoryOversubscription ?? schedulerOf(state).memoryOversubscription;
}
