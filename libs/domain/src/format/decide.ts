import { sameJson } from '../jobspec/compare.js';
import type { Deciders } from '../state/decide.js';
import { DONE, refuse, type Result } from '../state/result.js';
import { agentsBelow, formatLevelOf, regionFormatOf, storeStatusOf } from './lookup.js';
import type { FormatCommand } from './model.js';

/** Enough to act on, in a message that stays readable. */
const MAX_NAMED = 100;

export function listSome(names: readonly string[]): string {
  const rest = names.length - MAX_NAMED;
  return `${names.slice(0, MAX_NAMED).join('; ')}${rest > 0 ? `; and ${rest} more` : ''}`;
}

export function refuseRaise(level: number, laggards: readonly string[]): Result {
  return refuse('conflict', `Format level ${level} is not supported by: ${listSome(laggards)}. Nothing was changed.`);
}

export const formatDeciders: Deciders<FormatCommand> = {
  BeginUpgrade(draft, command): Result {
    const level = Math.max(command.level, formatLevelOf(draft.state));
    const laggards = agentsBelow(draft.state, level);
    if (laggards.length > 0) return refuseRaise(level, laggards);
    draft.emit({ type: 'UpgradeBegun', level });
    return DONE;
  },

  RecordUpgradeSnapshot(draft, { snapshotIndex }): Result {
    if (snapshotIndex > regionFormatOf(draft.state).snapshotIndex) {
      draft.emit({ type: 'UpgradeSnapshotTaken', snapshotIndex });
    }
    return DONE;
  },

  ReportStore(draft, { nodeId, secretHash, store }): Result {
    if (draft.state.nodes.get(nodeId)?.secretHash !== secretHash) return refuse('not-found', 'node not found');
    if (!sameJson(storeStatusOf(draft.state, nodeId), store)) draft.emit({ type: 'StoreReported', nodeId, store });
    return DONE;
  },
};
