import type { GroupSpec, JobSpec, VolumeSpec } from './spec.js';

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

/** The name of the node's volume that the copy in that slot uses. */
export function volumeSource({ Source, PerAlloc }: VolumeSpec, slot: number): string {
  return PerAlloc ? `${Source}[${slot}]` : Source;
}

/** Unless its access mode says that several may write, a volume that is written is taken to have one writer. */
export function hasSingleWriter({ ReadOnly, AccessMode }: VolumeSpec): boolean {
  return !ReadOnly && AccessMode !== 'single-node-multi-writer' && AccessMode !== 'single-node-reader-only';
}

/** Why two copies of one slot must never run at once, if that is so. */
export function mustStopFirst({ EphemeralDisk, Volumes }: GroupSpec): string | null {
  if (EphemeralDisk.Migrate) return 'a migrating ephemeral_disk';
  const volume = Object.values(Volumes).find(hasSingleWriter);
  return volume ? `the single-writer volume ${JSON.stringify(volume.Name)}` : null;
}

function surgeAskedFor(group: GroupSpec): { migrate: number; update: number } {
  if (!group.Migrate) return { migrate: 0, update: 0 };
  const fromMeta = Number(group.Meta[SURGE_META_KEY] ?? 0);
  return { migrate: group.Migrate.MaxSurge || fromMeta, update: group.Update?.MaxSurge || fromMeta };
}

export function asksForSurge(group: GroupSpec): boolean {
  return Object.values(surgeAskedFor(group)).some(Boolean);
}

/** How many extra copies may start before old ones stop. Only a service group, which has `Migrate`, surges. */
export function surgeOf(group: GroupSpec): { migrate: number; update: number } {
  return mustStopFirst(group) ? { migrate: 0, update: 0 } : surgeAskedFor(group);
}
