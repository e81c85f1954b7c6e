import type { HostUsage, TaskUsage } from '#libs/client';
import type { Node } from '#libs/domain';
import { keyed, nanoseconds, type Wire } from '../wire/values.js';

interface Cpu {
  readonly userPercent: number;
  readonly systemPercent: number;
}

function sum<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

const busyPercent = ({ userPercent, systemPercent }: Cpu): number => userPercent + systemPercent;

/** In MHz. A node's cores share the capacity that it offers, which may have been set by hand. */
function ticks({ resources, attributes }: Node, percent: number): number {
  return (percent / 100) * (resources.cpuMhz / (Number(attributes['cpu.numcores']) || 1));
}

/** `Measured` tells the CLI which fields to print. */
function resourceUsage(node: Node, tasks: readonly TaskUsage[]): Wire {
  const [bytes, percent] = [sum(tasks, (task) => task.memoryBytes), sum(tasks, busyPercent)];
  return {
    MemoryStats: { RSS: Math.round(bytes), Usage: Math.round(bytes), Measured: ['RSS', 'Usage'] },
    CpuStats: {
      Percent: percent,
      UserMode: sum(tasks, (task) => task.userPercent),
      SystemMode: sum(tasks, (task) => task.systemPercent),
      TotalTicks: ticks(node, percent),
      Measured: ['System Mode', 'User Mode', 'Percent'],
    },
    DeviceStats: [],
  };
}

export function nomadAllocationUsage(node: Node, tasks: readonly TaskUsage[], nowMs: number): Wire {
  const usageOf = (some: readonly TaskUsage[]): Wire => ({
    ResourceUsage: resourceUsage(node, some),
    Timestamp: nanoseconds(nowMs),
  });
  return {
    ...usageOf(tasks),
    Tasks: keyed(
      tasks,
      ({ task }) => task,
      (task) => usageOf([task]),
    ),
  };
}

export function nomadHostUsage(node: Node, { memory, cores, disk, uptimeSeconds }: HostUsage, nowMs: number): Wire {
  const diskStats = {
    // The CLI finds the node's disk by comparing these two.
    Device: node.attributes['unique.storage.volume'] ?? '',
    Mountpoint: disk.path,
    Size: disk.sizeBytes,
    Used: disk.usedBytes,
    Available: disk.availableBytes,
    UsedPercent: (100 * disk.usedBytes) / (disk.usedBytes + disk.availableBytes || 1),
    InodesUsedPercent: disk.inodesUsedPercent,
  };
  const { totalBytes, availableBytes } = memory;
  return {
    Memory: { Total: totalBytes, Available: availableBytes, Free: availableBytes, Used: totalBytes - availableBytes },
    CPU: cores.map((core, index) => ({
      CPU: `cpu${index}`,
      User: core.userPercent,
      System: core.systemPercent,
      Idle: 100 - busyPercent(core),
      TotalPercent: busyPercent(core),
      TotalTicks: ticks(node, busyPercent(core)),
    })),
    CPUTicksConsumed: ticks(node, sum(cores, busyPercent)),
    DiskStats: [diskStats],
    AllocDirStats: diskStats,
    DeviceStats: [],
    Uptime: uptimeSeconds,
    Timestamp: nanoseconds(nowMs),
  };
}
