// Nomad's account of a search for a node: of one that succeeded, and of one that failed.
import type { Allocation, PlacementFailure } from '#libs/domain';
import { keyed, type Wire } from '../wire/values.js';

type Tally = readonly (readonly [string, number])[];

function total(tally: Tally): number {
  return tally.reduce((sum, [, count]) => sum + count, 0);
}

function metricsShape(search: Omit<PlacementFailure, 'group'>, ScoreMetaData: Wire[] | null): Wire {
  return {
    NodePool: search.pool ?? '',
    NodesEvaluated: search.nodesEvaluated,
    NodesInPool: search.nodesInPool,
    NodesAvailable: Object.fromEntries(search.available),
    NodesFiltered: total(search.filtered),
    ConstraintFiltered: Object.fromEntries(search.filtered),
    NodesExhausted: total(search.exhausted),
    DimensionExhausted: Object.fromEntries(search.exhausted),
    ClassFiltered: Object.fromEntries(search.classes?.filtered ?? []),
    ClassExhausted: Object.fromEntries(search.classes?.exhausted ?? []),
    CoalescedFailures: Math.max(search.unplaced - 1, 0),
    ScoreMetaData,
    Scores: null,
    AllocationTime: 0,
    QuotaExhausted: null,
    ResourcesExhausted: null,
  };
}

/** Nomad's `FailedTGAllocs`. */
export function failuresShape(failures: readonly PlacementFailure[]): Wire | null {
  if (failures.length === 0) return null;
  return keyed(
    failures,
    ({ group }) => group,
    (failure) => metricsShape(failure, null),
  );
}

function scoresShape(NodeID: string, scores: NonNullable<Allocation['scores']>): Wire {
  const Scores = {
    binpack: scores.fit,
    'job-anti-affinity': scores.crowding ?? 0,
    'node-affinity': scores.affinity ?? 0,
    'node-reschedule-penalty': scores.avoided ? -1 : 0,
    ...(scores.spread !== undefined && { 'allocation-spread': scores.spread }),
  };
  const counted = Object.values(Scores).filter((score) => score !== 0);
  return { NodeID, Scores, NormScore: counted.reduce((sum, score) => sum + score / counted.length, 0) };
}

/** An allocation's `Metrics`. */
export function choiceShape({ nodeId, nodesEvaluated, census, scores }: Allocation, pool: string): Wire {
  const { nodesInPool = 0, available = [] } = census ?? {};
  const search = { pool, nodesEvaluated, nodesInPool, available, filtered: [], exhausted: [], unplaced: 0 };
  return metricsShape(search, scores ? [scoresShape(nodeId, scores)] : null);
}
