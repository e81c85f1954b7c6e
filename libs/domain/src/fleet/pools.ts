import { ONLY } from '../region/model.js';
import type { State } from '../state/state.js';
import type { DeclaredPool, Fleet, Shape } from './model.js';

export interface ManagedPool extends DeclaredPool {
  readonly retiring: boolean;
}

export function fleetOf(state: State): Fleet | undefined {
  return state.fleet.get(ONLY);
}

/** The declared pools and the retiring ones, as one list. A retiring pool is one that wants no members. */
export function managedPools(state: State): ManagedPool[] {
  const { pools = [], retiring = [] } = fleetOf(state) ?? {};
  return [
    ...pools.map((pool) => ({ ...pool, retiring: false })),
    ...retiring.map((pool) => ({ ...pool, replicas: 0, retiring: true })),
  ];
}

export function shapeOf({ provider, joins, datacenter, resources, reserved }: Shape): Shape {
  return { provider, joins, datacenter, resources, reserved };
}

/**
 * Where a new member of the pool dials: its own pool's addresses, then the other pools', retiring ones last. No member's
 * status enters into it, so the list changes only when the pools do.
 */
export function joinAddressesOf(state: State, poolName: string): string[] {
  const pools = managedPools(state).sort((a, b) => Number(b.name === poolName) - Number(a.name === poolName));
  return [...new Set(pools.flatMap(({ joinAddresses }) => joinAddresses))];
}
