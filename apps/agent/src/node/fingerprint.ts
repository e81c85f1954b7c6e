// What a node says of its machine. Nothing here touches the network, or varies while the machine stays the same.
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync, statfsSync } from 'node:fs';
import os from 'node:os';
import type { Resources } from '#libs/domain';
import type { NodeRecord } from '../store/records.js';

/** The release whose behaviour Drover follows. Exported jobs carry constraints on it. */
const NOMAD_VERSION = '1.11.3';
/** For processors that do not tell their speed, as in many ARM machines. */
const FALLBACK_CORE_MHZ = 1000;
const MIB = 1024 * 1024;
const GO_ARCHITECTURES = new Map([
  ['x64', 'amd64'],
  ['ia32', 'x86'],
  ['ppc64', 'ppc64le'],
]);

export interface Machine {
  readonly hostId: string;
  readonly resources: Resources;
  readonly attributes: Readonly<Record<string, string>>;
}

function ifPresent(read: () => string): string {
  try {
    return read().trim();
  } catch {
    return '';
  }
}

const textOf = (path: string): string => ifPresent(() => readFileSync(path, 'utf8'));

export function measureCore(): NodeRecord['core'] {
  const [core] = os.cpus();
  const topMhz = Number(textOf('/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq')) / 1000;
  const statedMhz = Number(/^cpu MHz\s*: ([\d.]+)/m.exec(textOf('/proc/cpuinfo'))?.[1]);
  return { model: core?.model.trim() ?? '', mhz: Math.round(topMhz || core?.speed || statedMhz || FALLBACK_CORE_MHZ) };
}

/** Containers differ in host name and may still share a network; cloned machines share names and ids, but not a boot. */
function hostId(): string {
  const machine = textOf('/proc/sys/kernel/random/boot_id') || os.hostname();
  const network = ifPresent(() => readlinkSync('/proc/self/ns/net'));
  return createHash('sha256').update(`${machine} ${network}`).digest('hex').slice(0, 32);
}

function distribution(field: string): string | undefined {
  return new RegExp(`^${field}="?([^"\n]*)`, 'm').exec(textOf('/etc/os-release'))?.[1];
}

export function fingerprint(dataDirectory: string, core: NodeRecord['core'], declared: Partial<Resources>): Machine {
  const cores = os.availableParallelism();
  const memoryBytes = Math.min(os.totalmem(), process.constrainedMemory() || Infinity);
  const disk = statfsSync(dataDirectory);
  const resources = {
    cpuMhz: declared.cpuMhz ?? cores * core.mhz,
    memoryMiB: declared.memoryMiB ?? Math.floor(memoryBytes / MIB),
    diskMiB: declared.diskMiB ?? Math.floor((disk.blocks * disk.bsize) / MIB),
  };
  const attributes = {
    'cpu.arch': GO_ARCHITECTURES.get(process.arch) ?? process.arch,
    'cpu.frequency': String(core.mhz),
    'cpu.modelname': core.model,
    'cpu.numcores': String(cores),
    'cpu.reservablecores': String(cores),
    'cpu.totalcompute': String(resources.cpuMhz),
    'cpu.usablecompute': String(resources.cpuMhz),
    'kernel.arch': os.machine(),
    'kernel.name': process.platform,
    'kernel.version': os.release(),
    'memory.totalbytes': String(resources.memoryMiB * MIB),
    'nomad.service_discovery': 'true',
    'nomad.version': NOMAD_VERSION,
    'os.name': distribution('ID') ?? process.platform,
    'os.signals': Object.keys(os.constants.signals).sort().join(','),
    'os.version': distribution('VERSION_ID') ?? os.release(),
    'unique.hostname': os.hostname(),
    'unique.storage.bytestotal': String(disk.blocks * disk.bsize),
  };
  return { hostId: hostId(), resources, attributes };
}
