import { refuseIfDecommissioning } from '../fleet/join.js';
import { NODE_NOT_FOUND } from '../node/decide.js';
import type { Deciders } from '../state/decide.js';
import { DONE, type Result } from '../state/result.js';
import type { DrainCommand } from './commands.js';
import { operationOf } from './evolve.js';
import { cancelOperation, startOperation } from './operation.js';
import { cancelDrain, setDrain } from './set.js';
import { takeSteps } from './steps.js';

export const drainDeciders: Deciders<DrainCommand> = {
  SetDrain(draft, { nodeId, spec, meta, accessorId }): Result {
    const node = draft.state.nodes.get(nodeId);
    if (!node) return NODE_NOT_FOUND;
    setDrain(draft, node, spec, meta, accessorId);
    return DONE;
  },

  CancelDrain(draft, { nodeId, markEligible, meta, accessorId }): Result {
    const node = draft.state.nodes.get(nodeId);
    if (!node) return NODE_NOT_FOUND;
    const leaving = refuseIfDecommissioning(draft.state, node);
    if (leaving) return leaving;
    if (node.drain || operationOf(draft.state, nodeId)) cancelDrain(draft, nodeId, markEligible, meta, accessorId);
    else if (markEligible && !node.eligible) draft.emit({ type: 'EligibilitySet', nodeId, eligible: true });
    return DONE;
  },

  StartDrainOperation: startOperation,
  CancelDrainOperation: cancelOperation,

  TakeDrainSteps(draft, { steps }): Result {
    takeSteps(draft, steps);
    return DONE;
  },
};
