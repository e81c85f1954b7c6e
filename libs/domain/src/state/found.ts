import { FOUNDING_FORMAT } from '../format/evolve.js';
import { DEFAULT_NAMESPACE } from '../namespace/model.js';
import { ALL_POOL, DEFAULT_POOL } from '../pool/model.js';
import type { Decision } from './draft.js';
import { DONE } from './result.js';

/** A region's first commit: what is built in. */
export const FOUNDING: Decision = {
  result: DONE,
  events: [
    { type: 'NamespaceApplied', name: DEFAULT_NAMESPACE, description: 'Default shared namespace', meta: {} },
    { type: 'PoolApplied', name: ALL_POOL, description: 'Every node in the region', meta: {} },
    { type: 'PoolApplied', name: DEFAULT_POOL, description: 'Nodes that name no pool', meta: {} },
    ...FOUNDING_FORMAT,
  ],
};
