import { isLive, type Allocation } from './model.js';
import type { ServiceInstance } from './report.js';

/** A copy leaves discovery in the commit that stops it, which is before its node can signal it. */
export function registeredServices(alloc: Allocation): readonly ServiceInstance[] {
  return isLive(alloc) && alloc.status !== 'unknown' ? alloc.services : [];
}

/**
 * Leaves out the copies of one service whose checks do not pass, unless none does: peers that must find each other
 * to become healthy still can.
 */
export function discoverable<Instance extends { readonly passing: boolean }>(copies: readonly Instance[]): Instance[] {
  const passing = copies.filter((copy) => copy.passing);
  return passing.length > 0 ? passing : [...copies];
}
