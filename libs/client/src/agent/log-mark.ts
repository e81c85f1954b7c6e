import { z } from 'zod';

/** How far into which log a node's assignments have come. */
export const logMarkSchema = z.object({ logId: z.string().min(1), index: z.number().int().nonnegative() });
export type LogMark = z.infer<typeof logMarkSchema>;

/** Why a node that has seen `seen` cannot follow a log that ends at `end`, or null if it can. */
export function mismatchWithLog(seen: LogMark | null, end: LogMark): string | null {
  if (seen === null || (seen.logId === end.logId && seen.index <= end.index)) return null;
  const cause =
    seen.logId === end.logId
      ? `The log ends at index ${end.index}, but this node has seen ${seen.index}: it was restored from an older copy.`
      : `This node belongs to log ${seen.logId}, but the API serves log ${end.logId}: it is another cluster, or was wiped.`;
  return (
    `${cause} Tasks were left running. To follow this log anyway, which stops every task that it does not know, ` +
    "delete log-mark.json in the agent's data directory and start the agent again."
  );
}
