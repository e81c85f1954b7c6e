import { DEFAULT_NAMESPACE } from '../remote/api.js';
import type { Labels } from '../remote/wire.js';
import { aligned } from '../terminal/layout.js';
import type { Text } from '../terminal/text.js';
import { abridged, shortId } from '../terminal/words.js';

/** An allocation that has yet to leave, and what it waits for. */
export interface Remaining {
  readonly AllocID: string;
  readonly Namespace: string;
  readonly JobID: string;
  readonly TaskGroup: string;
  readonly Reason: string;
}

export interface Move extends Remaining {
  readonly NodeID: string;
  readonly TargetNodeID: string | null;
  readonly Outage?: boolean;
}

export interface Preview {
  readonly Safe: boolean;
  readonly Moves: readonly Move[];
  readonly Stops: readonly Remaining[];
}

export interface NodeProgress {
  readonly Status: string;
  readonly Remaining: readonly Remaining[];
}

export interface Operation {
  readonly ID: string;
  readonly Status: string;
  readonly Selection: string;
  readonly MaxNodes: number;
  readonly Meta: Labels | null;
  readonly Nodes: readonly (NodeProgress & { readonly NodeID: string })[];
}

export interface Rebalance extends NodeProgress {
  readonly Moves: readonly Move[];
}

export function groupName({ Namespace, JobID, TaskGroup }: Remaining): string {
  return `${Namespace === DEFAULT_NAMESPACE ? '' : `${Namespace}/`}${JobID}.${TaskGroup}`;
}

export function remainingLines(remaining: readonly Remaining[]): Text[] {
  return abridged(remaining, (some) =>
    aligned(some.map((copy) => [shortId(copy.AllocID), groupName(copy), copy.Reason])),
  );
}
