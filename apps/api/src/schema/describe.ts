import { FORMAT_LEVEL, formatLevelOf, versionUses, type Holding } from '#libs/domain';
import type { RegionLog } from '#libs/log';

interface SchemaAnswer {
  readonly FormatLevel: number;
  /** The level to which this API would upgrade. */
  readonly SupportedLevel: number;
  readonly Versions: readonly {
    readonly Type: string;
    readonly Version: number;
    readonly Current: boolean;
    readonly Needed: boolean;
    readonly Holders: readonly string[];
  }[];
}

export async function describeSchema(log: RegionLog): Promise<SchemaAnswer> {
  const { snapshotIndex, inSnapshot, inTail } = await log.oldVersions();
  const tail = snapshotIndex > 0 ? `the log after index ${snapshotIndex}` : 'the log, which has no snapshot';
  const stored: Holding[] = [
    ...inSnapshot.map((name) => ({ ...name, holder: `the snapshot at index ${snapshotIndex}` })),
    ...inTail.map((name) => ({ ...name, holder: tail })),
  ];
  return {
    FormatLevel: formatLevelOf(log.state),
    SupportedLevel: FORMAT_LEVEL,
    Versions: versionUses(log.state, stored).map(({ type, version, current, holders }) => ({
      Type: type,
      Version: version,
      Current: current,
      Needed: holders.length > 0,
      Holders: holders,
    })),
  };
}
