// Control groups for `exec`, in either version. They are made only below the agent's own, or one that it is given.
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '#libs/errors';
import { sendSignal } from '../../process/task-process.js';

/** Version 2 lets a group hold processes or limit its children, not both. So the agent moves down into this one. */
const AGENT_LEAF = 'drover-agent';
const CPU_PERIOD_US = 100_000;
const MIN_QUOTA_US = 1000;
const SHARES = { min: 2, max: 262_144 };
const MAX_WEIGHT = 10_000;
const EMPTYING_POLL_MS = 20;

export interface Limits {
  /** Null for none. */
  readonly memoryBytes: number | null;
  /** What it keeps when the machine is short, if less than its limit. */
  readonly reservedBytes: number | null;
  readonly cpuMhz: number;
  /** Null if it may use whatever is idle. */
  readonly maxCores: number | null;
}

/** The groups below which tasks get theirs. In version 2 they are one. */
export interface CgroupParents {
  readonly version: 1 | 2;
  readonly memory: string;
  readonly cpu: string;
}

const read = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const pidsIn = (directory: string): number[] =>
  read(`${directory}/cgroup.procs`).split('\n').filter(Boolean).map(Number);
export const cpuShares = (cpuMhz: number): number => Math.min(Math.max(cpuMhz, SHARES.min), SHARES.max);
export const cpuQuotaUs = (cores: number, periodUs: number): number =>
  Math.max(Math.round(cores * periodUs), MIN_QUOTA_US);

/** From /proc/self/cgroup and /proc/self/mountinfo. `given` stands in for the path in each membership. */
export function ownCgroups(memberships: string, mountInfo: string, given?: string): CgroupParents {
  const mounts = mountInfo.split('\n').map((line) => {
    const [, , , root = '', point = ''] = line.split(' ');
    const [type, , options = ''] = line.split(' - ')[1]?.split(' ') ?? [];
    return { root, point, controllers: type === 'cgroup2' ? [''] : type === 'cgroup' ? options.split(',') : [] };
  });
  const find = (controller: string): string | undefined => {
    const lines = memberships.split('\n').map((line) => /^\d+:([^:]*):(.*)$/.exec(line) ?? []);
    const own = lines.find(([, names]) => names?.split(',').includes(controller))?.[2];
    const path = own && (given ?? own);
    const mount = mounts.find((each) => each.controllers.includes(controller));
    return path && mount && !relative(mount.root, path).startsWith('..')
      ? join(mount.point, relative(mount.root, path))
      : undefined;
  };
  const [memory, cpu, unified] = [find('memory'), find('cpu'), find('')];
  if (memory && cpu) return { version: 1, memory, cpu };
  if (!unified) throw new Error('no cgroup hierarchy has the memory and cpu controllers');
  const own = basename(unified) === AGENT_LEAF ? dirname(unified) : unified;
  return { version: 2, memory: own, cpu: own };
}

/** `movable` are the processes that may be moved out of the way. */
function delegate(own: string, movable: readonly number[]): void {
  const lists = (file: string): boolean =>
    ['memory', 'cpu'].every((controller) => read(`${own}/${file}`).split(/\s/).includes(controller));
  if (lists('cgroup.subtree_control')) return;
  const advice = 'run the agent as a systemd unit of its own with Delegate=yes';
  if (!lists('cgroup.controllers')) throw new Error(`its cgroup lacks the memory or cpu controller; ${advice}`);
  const isTop = !existsSync(`${own}/cgroup.type`);
  if (!isTop) {
    if (pidsIn(own).some((pid) => !movable.includes(pid)))
      throw new Error(`its cgroup holds other processes; ${advice}`);
    mkdirSync(`${own}/${AGENT_LEAF}`, { recursive: true });
    for (const pid of movable) writeFileSync(`${own}/${AGENT_LEAF}/cgroup.procs`, String(pid));
  }
  writeFileSync(`${own}/cgroup.subtree_control`, '+memory +cpu');
}

/** Throws if the agent can make no groups with limits. Call it before the agent has any child. */
export function claimCgroups(given?: string): CgroupParents {
  const parents = ownCgroups(read('/proc/self/cgroup'), read('/proc/self/mountinfo'), given);
  const missing = [parents.memory, parents.cpu].find((directory) => !existsSync(directory));
  if (missing) throw new Error(`there is no cgroup ${missing}; start the unit that holds it before the agent`);
  if (parents.version === 2) delegate(parents.memory, given ? pidsIn(parents.memory) : [process.pid]);
  return parents;
}

export function cgroupsOf({ memory, cpu }: CgroupParents, name: string): string[] {
  return [...new Set([memory, cpu])].map((parent) => `${parent}/${name}`);
}

/** In the order in which the kernel takes them. A name ending in `?` is one that some kernels lack. */
export function limitFiles(version: 1 | 2, limits: Limits): [file: string, value: number | string][] {
  const { memoryBytes, reservedBytes, maxCores } = limits;
  const shares = cpuShares(limits.cpuMhz);
  const quotaUs = maxCores === null ? null : cpuQuotaUs(maxCores, CPU_PERIOD_US);
  const files =
    version === 1
      ? {
          'memory.limit_in_bytes': memoryBytes,
          'memory.memsw.limit_in_bytes?': memoryBytes,
          'memory.swappiness?': 0,
          'memory.soft_limit_in_bytes?': reservedBytes,
          'cpu.shares': shares,
          'cpu.cfs_quota_us': quotaUs,
        }
      : {
          'memory.max': memoryBytes,
          'memory.swap.max?': 0,
          'memory.low': reservedBytes,
          'cpu.weight': Math.ceil((shares / SHARES.max) * MAX_WEIGHT),
          'cpu.max': quotaUs === null ? null : `${quotaUs} ${CPU_PERIOD_US}`,
        };
  return Object.entries<number | string | null | undefined>(files).flatMap(([file, value]) =>
    value === null || value === undefined ? [] : [[file, value]],
  );
}

export function createCgroups(parents: CgroupParents, name: string, limits: Limits): void {
  for (const directory of cgroupsOf(parents, name)) mkdirSync(directory);
  for (const [file, value] of limitFiles(parents.version, limits)) {
    const path = `${file.startsWith('cpu') ? parents.cpu : parents.memory}/${name}/${file.replace('?', '')}`;
    if (!file.endsWith('?') || existsSync(path)) writeFileSync(path, String(value));
  }
}

export function sawOomKill(directories: readonly string[]): boolean {
  const counters = directories.flatMap((each) => [`${each}/memory.oom_control`, `${each}/memory.events`]);
  return counters.some((path) => /^oom_kill [1-9]/m.test(read(path)));
}

/** Kills whatever is still in them. */
export async function removeCgroups(directories: readonly string[], abort: AbortSignal): Promise<void> {
  for (const directory of directories) {
    while (existsSync(directory)) {
      for (const pid of pidsIn(directory).filter((each) => each > 0)) sendSignal(pid, 'SIGKILL');
      try {
        rmdirSync(directory);
      } catch (error) {
        if (codeOf(error) !== 'EBUSY') throw error;
        await sleep(EMPTYING_POLL_MS, undefined, { signal: abort });
      }
    }
  }
}
