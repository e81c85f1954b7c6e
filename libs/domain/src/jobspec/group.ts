import type { GroupSpec, JobSpec } from './spec.js';

/** Turns surge on from a job file, since the stock CLI rejects fields that it does not know. */
export const SURGE_META_KEY = 'drover_surge';

export function groupOf(spec: JobSpec, name: string): GroupSpec | undefined {
  return spec.TaskGroups.find((group) => group.Name === name);
}

/** What one allocation of the group takes from its node. */
export function groupResources(group: GroupSpec): { cpuMhz: number; memoryMiB: number; diskMiB: number } {
  let cpuMhz = 0;
  let memoryMiB = 0;
  for (const { Resources } of group.Tasks) {
    cpuMhz += Resources.CPU;
    memoryMiB += Resources.MemoryMB;
  }
  return { cpuMhz, memoryMiB, diskMiB: group.EphemeralDisk.SizeMB };
}

/** The group's ports, static ones first. */
export function groupPorts(group: GroupSpec): { label: string; staticPort: number | null; to: number | null }[] {
  return group.Networks.flatMap((network) => [...network.ReservedPorts, ...network.DynamicPorts]).map((port) => ({
    label: port.Label,
    staticPort: port.Value > 0 ? port.Value : null,
    to: port.To > 0 ? port.To : null,
  }));
}

/** How many extra copies may start before old ones stop. Only a service group, which has `Migrate`, surges. */
export function surgeOf(group: GroupSpec): { migrate: number; update: number } {
  if (!group.Migrate) return { migrate: 0, update: 0 };
  const fromMeta = Number(group.Meta[SURGE_META_KEY] ?? 0);
  return { migrate: group.Migrate.MaxSurge || fromMeta, update: group.Update?.MaxSurge || fromMeta };
}
