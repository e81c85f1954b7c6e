import { isLive, type Allocation } from './model.js';
import type { ServiceInstance } from './report.js';

/** A copy leaves discovery in the commit that stops it, which is before its node can signal it. */
export function registeredServices(alloc: Allocation): readonly ServiceInstance[] {
  return isLive(alloc) && alloc.status !== 'unknown' ? alloc.services : [];
}
