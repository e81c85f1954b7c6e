import type { Allocation, GroupSpec, Port } from '#libs/domain';
import { keyed, type Wire } from '../wire/values.js';

function portShape({ label, value, to }: Port): Wire {
  return { Label: label, Value: value, To: to ?? 0 };
}

function networksOf({ ports, address }: Allocation): Wire[] {
  if (ports.length === 0) return [];
  const ReservedPorts = ports.filter((port) => port.static).map(portShape);
  const DynamicPorts = ports.filter((port) => !port.static).map(portShape);
  return [{ Mode: 'host', IP: address, ReservedPorts, DynamicPorts }];
}

export function allocatedResources(alloc: Allocation, group: GroupSpec | undefined): Wire {
  return {
    Tasks: keyed(
      group?.Tasks ?? [],
      ({ Name }) => Name,
      ({ Resources }) => ({
        Cpu: { CpuShares: Resources.CPU },
        Memory: { MemoryMB: Resources.MemoryMB, MemoryMaxMB: 0 },
      }),
    ),
    Shared: {
      DiskMB: alloc.resources.diskMiB,
      Networks: networksOf(alloc),
      Ports: alloc.ports.map((port) => ({ ...portShape(port), HostIP: alloc.address })),
    },
  };
}

/** Nomad's older fields, from which the CLI still prints. */
export function legacyResources(alloc: Allocation, group: GroupSpec | undefined): Wire {
  const { cpuMhz, memoryMiB, diskMiB } = alloc.resources;
  const Networks = networksOf(alloc);
  return {
    Resources: { CPU: cpuMhz, MemoryMB: memoryMiB, DiskMB: diskMiB, Networks },
    SharedResources: { CPU: 0, MemoryMB: 0, DiskMB: diskMiB, Networks },
    TaskResources: keyed(
      group?.Tasks ?? [],
      ({ Name }) => Name,
      ({ Resources }) => ({ ...Resources, MemoryMaxMB: 0, DiskMB: 0, Networks: null }),
    ),
  };
}
