import { z } from 'zod';
import { id, whole } from '../schema/fields.js';
import { FORMAT_LEVEL } from '../schema/level.js';
import { record, type ValueOf } from '../schema/versioned.js';

export function unsupportedLevel(level: number, supported: number): string {
  return `The region is at format level ${level}, and this Drover supports up to ${supported}. Upgrade it.`;
}

/** A reader stops at the record that raises the log past it, before it meets what it could misread. */
const knownLevel = whole.refine((level) => level <= FORMAT_LEVEL, {
  error: ({ input }) => unsupportedLevel(Number(input), FORMAT_LEVEL),
});

/** An agent's store has a handful of kinds, so this is every version of each for many releases. */
const MAX_HELD_VERSIONS = 256;

/** What an agent says of its store. */
export const storeStatusSchema = z.object({
  /** The newest format level that the agent supports. */
  supports: whole,
  holds: z.array(z.object({ type: id.max(128), version: whole })).max(MAX_HELD_VERSIONS),
  /** None of those has a successor that the agent knows. An API that runs alone could not tell. */
  holdsOnlyNewest: z.boolean().default(false),
  /** The `begunIndex` of the last upgrade that it rewrote its store for. */
  rewrittenFor: whole,
});
export type StoreStatus = z.infer<typeof storeStatusSchema>;

const regionFormatSchema = z.object({
  of: z.literal('region'),
  id,
  level: knownLevel,
  /** The commit that began the latest upgrade. */
  begunIndex: whole,
  /** The index of the latest upgrade's snapshot. */
  snapshotIndex: whole,
});
export type RegionFormat = z.infer<typeof regionFormatSchema>;

const agentFormatSchema = z.object({ of: z.literal('agent'), id, nodeId: id, store: storeStatusSchema });

/** One row for the region, and one for each node that has an agent. */
export const formatSchema = z.discriminatedUnion('of', [regionFormatSchema, agentFormatSchema]);
export type Format = z.infer<typeof formatSchema>;

export const formatCommands = [
  record('BeginUpgrade', 1, { level: knownLevel }),
  record('RecordUpgradeSnapshot', 1, { snapshotIndex: whole }),
  record('ReportStore', 1, { nodeId: id, secretHash: id, store: storeStatusSchema }),
];
export const formatEvents = [
  record('UpgradeBegun', 1, { level: knownLevel }),
  record('UpgradeSnapshotTaken', 1, { snapshotIndex: whole }),
  record('StoreReported', 1, { nodeId: id, store: storeStatusSchema }),
];
export type FormatCommand = ValueOf<typeof formatCommands>;
export type FormatEvent = ValueOf<typeof formatEvents>;
