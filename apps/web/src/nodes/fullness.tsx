import type { ReactNode } from 'react';
import type { NodeUsage } from '../api/types';
import { Meter } from '../widgets/bars';
import { cpu, memory, sum } from '../widgets/format';

const RESOURCES = { CPU: ['CPU', cpu], MemoryMB: ['Memory', memory], DiskMB: ['Disk', memory] } as const;

interface FullnessProps {
  nodes: readonly NodeUsage[];
  of: keyof typeof RESOURCES;
  bare?: boolean;
}

/** What allocations have been given, of what these nodes have. A node that is down has nothing to give. */
export function Fullness({ nodes, of, bare }: FullnessProps): ReactNode {
  const [label, format] = RESOURCES[of];
  const up = nodes.filter(({ Status }) => Status !== 'down');
  const [used, total] = [sum(up, ({ Allocated }) => Allocated[of]), sum(up, ({ Capacity }) => Capacity[of])];
  return <Meter label={label} used={used} total={total} format={format} bare={bare} />;
}

export const copiesOn = ({ Jobs }: NodeUsage): number => sum(Jobs, ({ Count }) => Count);
