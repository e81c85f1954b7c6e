import type { UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import { useRead } from '../api/reads';
import type { NodeStanding, NodeUsage } from '../api/types';
import { byName, matches } from '../widgets/format';

export function useNodes(): UseQueryResult<NodeUsage[]> {
  return useRead('nodes/usage', { on: ['Node', 'Allocation'] });
}

/** Names by ID. */
export function useNodeNames(): ReadonlyMap<string, string> {
  const { data } = useRead<NodeUsage[]>('nodes/usage', { params: { prefix: '' }, on: ['Node'] });
  return useMemo(() => new Map(data?.map(({ ID, Name }) => [ID, Name])), [data]);
}

/** One word for a node's status, drain and eligibility. */
export function standingOf({ Status, Drain, SchedulingEligibility }: NodeStanding): string {
  if (Status !== 'ready') return Status;
  if (Drain) return 'draining';
  return SchedulingEligibility === 'eligible' ? 'ready' : 'ineligible';
}

export function inPool(node: NodeStanding, pool: string): boolean {
  return pool === 'all' || node.NodePool === pool;
}

/** By name. A job's name finds the nodes that run it. */
export function nodesMatching(nodes: readonly NodeUsage[], filter: string): NodeUsage[] {
  const textsOf = (node: NodeUsage): string[] => [
    node.Name,
    node.NodePool,
    node.Datacenter,
    standingOf(node),
    ...node.Jobs.map(({ JobID }) => JobID),
  ];
  const found = filter ? nodes.filter((node) => node.ID.startsWith(filter) || matches(filter, textsOf(node))) : nodes;
  return found.toSorted((a, b) => byName(a.Name, b.Name));
}
