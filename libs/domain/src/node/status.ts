import type { Draft } from '../state/draft.js';
import type { NodeStatus } from './model.js';

export type Happening =
  /** It registered, and so has reported on its allocations, and its pool exists. */
  | 'registered'
  | 'registered-without-pool'
  | 'pool-arrived'
  | 'fell-silent'
  /** It fell silent while some allocation on it has `lost_after`. */
  | 'fell-silent-with-grace'
  | 'grace-ran-out';

const ON_REGISTRATION = { registered: 'ready', 'registered-without-pool': 'initializing' } as const;
const ON_SILENCE = { 'fell-silent': 'down', 'fell-silent-with-grace': 'disconnected' } as const;

/** A new node starts as `initializing`. What is not listed leaves the status as it is. */
const EDGES: Readonly<Record<NodeStatus, Partial<Record<Happening, NodeStatus>>>> = {
  initializing: { ...ON_REGISTRATION, ...ON_SILENCE, 'pool-arrived': 'ready' },
  ready: { ...ON_REGISTRATION, ...ON_SILENCE },
  disconnected: { ...ON_REGISTRATION, 'grace-ran-out': 'down' },
  down: ON_REGISTRATION,
};

export function statusAfter(status: NodeStatus, happening: Happening): NodeStatus {
  return EDGES[status][happening] ?? status;
}

/** The only way in which a node's status changes. */
export function undergo(draft: Draft, nodeId: string, happening: Happening): void {
  const before = draft.state.nodes.get(nodeId)?.status;
  const status = before && statusAfter(before, happening);
  if (status && status !== before) draft.emit({ type: 'NodeStatusChanged', nodeId, status });
}
