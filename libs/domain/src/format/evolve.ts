import { FIRST_LEVEL, FORMAT_LEVEL } from '../schema/level.js';
import type { Evolvers } from '../state/evolve.js';
import type { State } from '../state/state.js';
import { agentFormatKey, regionFormatOf } from './lookup.js';
import type { FormatEvent } from './model.js';

/** A new region has nothing old to read, so it starts at the newest level. */
export const FOUNDING_FORMAT: readonly FormatEvent[] =
  FORMAT_LEVEL > FIRST_LEVEL ? [{ type: 'UpgradeBegun', level: FORMAT_LEVEL }] : [];

export function forgetStore(state: State, nodeId: string): void {
  state.format.remove(agentFormatKey(nodeId));
}

export const formatEvolvers: Evolvers<FormatEvent> = {
  UpgradeBegun(state, { level }, at): void {
    state.format.put({ ...regionFormatOf(state), level, begunIndex: at.index });
  },

  UpgradeSnapshotTaken(state, { snapshotIndex }): void {
    state.format.put({ ...regionFormatOf(state), snapshotIndex });
  },

  StoreReported(state, { nodeId, store }): void {
    state.format.put({ of: 'agent', id: agentFormatKey(nodeId), nodeId, store });
  },
};
