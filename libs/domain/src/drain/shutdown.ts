// An agent's drain of its own node. The writer decides both ends, so that neither can overrule an operator.
import { refuseIfDecommissioning } from '../fleet/join.js';
import { drainedItself, ELIGIBLE_AT_START, type Node } from '../node/model.js';
import type { Draft } from '../state/draft.js';
import { operationOf } from './evolve.js';
import type { DrainSpec } from './model.js';
import { cancelDrain, setDrain } from './set.js';

/** A drain that is running keeps its terms. */
export function drainForShutdown(draft: Draft, node: Node, spec: DrainSpec): void {
  if (node.drain) return;
  const meta: Record<string, string> = { message: 'shutdown' };
  if (node.eligible || drainedItself(node)) meta[ELIGIBLE_AT_START] = 'true';
  setDrain(draft, node, spec, meta);
}

export function returnFromShutdown(draft: Draft, node: Node): void {
  const { state } = draft;
  if (!drainedItself(node) || operationOf(state, node.id) || refuseIfDecommissioning(state, node)) return;
  if (node.drain) cancelDrain(draft, node.id, true, { message: 'the agent has started again' });
  else draft.emit({ type: 'EligibilitySet', nodeId: node.id, eligible: true });
}
