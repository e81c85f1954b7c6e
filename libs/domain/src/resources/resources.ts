import { z } from 'zod';
import { whole } from '../schema/fields.js';

export const resourcesSchema = z.object({ cpuMhz: whole, memoryMiB: whole, diskMiB: whole });
export type Resources = z.infer<typeof resourcesSchema>;

export const NO_RESOURCES: Resources = { cpuMhz: 0, memoryMiB: 0, diskMiB: 0 };

export function plus(a: Resources, b: Resources): Resources {
  return { cpuMhz: a.cpuMhz + b.cpuMhz, memoryMiB: a.memoryMiB + b.memoryMiB, diskMiB: a.diskMiB + b.diskMiB };
}

export function minus(a: Resources, b: Resources): Resources {
  return { cpuMhz: a.cpuMhz - b.cpuMhz, memoryMiB: a.memoryMiB - b.memoryMiB, diskMiB: a.diskMiB - b.diskMiB };
}

export function lesser(a: Resources, b: Resources): Resources {
  const { min } = Math;
  return {
    cpuMhz: min(a.cpuMhz, b.cpuMhz),
    memoryMiB: min(a.memoryMiB, b.memoryMiB),
    diskMiB: min(a.diskMiB, b.diskMiB),
  };
}

/** The first dimension in which `free` is too small, by the name that the `nomad` CLI prints. */
export function shortOf(free: Resources, wanted: Resources): 'cpu' | 'memory' | 'disk' | null {
  if (free.cpuMhz < wanted.cpuMhz) return 'cpu';
  if (free.memoryMiB < wanted.memoryMiB) return 'memory';
  return free.diskMiB < wanted.diskMiB ? 'disk' : null;
}
