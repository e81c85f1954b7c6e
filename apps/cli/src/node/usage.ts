import { isActive } from '../alloc/describe.js';
import { ALL_NAMESPACES, type Api } from '../remote/api.js';
import type { AllocStub, Capacity, NodeStub } from '../remote/wire.js';

export interface Share {
  readonly used: number;
  readonly total: number;
}

export interface Usage {
  readonly allocations: number;
  readonly cpuMhz: Share;
  readonly memoryMiB: Share;
}

/** What a node has given to those of its allocations that the token may see. */
export function usageOf({ NodeResources, ReservedResources }: NodeStub, allocs: readonly AllocStub[]): Usage {
  const active = allocs.filter(isActive);
  const tasks = active.flatMap(({ AllocatedResources }) => Object.values(AllocatedResources?.Tasks ?? {}));
  const share = (amountOf: (capacity: Capacity) => number): Share => ({
    used: tasks.reduce((sum, task) => sum + amountOf(task), 0),
    total: NodeResources && ReservedResources ? amountOf(NodeResources) - amountOf(ReservedResources) : 0,
  });
  return {
    allocations: active.length,
    cpuMhz: share(({ Cpu }) => Cpu.CpuShares),
    memoryMiB: share(({ Memory }) => Memory.MemoryMB),
  };
}

/** For nodes that were listed with their resources. */
export async function readUsage(api: Api): Promise<(node: NodeStub) => Usage> {
  const byNode = new Map<string, AllocStub[]>();
  const query = { namespace: ALL_NAMESPACES, resources: true, task_states: false };
  for (const alloc of await api.list<AllocStub>('allocations', query)) {
    const others = byNode.get(alloc.NodeID);
    if (others) others.push(alloc);
    else byNode.set(alloc.NodeID, [alloc]);
  }
  return (node) => usageOf(node, byNode.get(node.ID) ?? []);
}
