// What a task may do beyond its isolation, and the flag that lets it.
import { quote } from '../jobspec/format.js';
import type { DockerConfig } from './docker-config.js';
import type { ExecConfig } from './process-config.js';

/** All is off unless given. */
export interface Allowances {
  readonly privileged?: boolean;
  /** Beyond the default list: in lower case without `cap_`, or `all`. */
  readonly capabilities?: readonly string[];
  readonly hostNamespaces?: boolean;
  readonly hostPaths?: boolean;
}

/** Docker's list less `net_raw`, as in Nomad. */
// prettier-ignore
export const DEFAULT_CAPABILITIES = [
  'audit_write', 'chown', 'dac_override', 'fowner', 'fsetid', 'kill', 'mknod', 'net_bind_service', 'setfcap', 'setgid',
  'setpcap', 'setuid', 'sys_chroot',
];
/** A container's devices are fenced, and its root is not the host's. For `exec`, most others lead to being root. */
const HARMLESS_CAPABILITIES = ['audit_write', 'kill', 'net_bind_service'];

export function notAllowed(what: string, flag: string): Error {
  return new Error(`${what} is not allowed on this node; start its agent with ${flag}`);
}

function checkCapabilities(
  wanted: readonly string[],
  free: readonly string[],
  { capabilities = [] }: Allowances,
): void {
  const beyond = wanted.filter((name) => !free.includes(name) && !capabilities.includes(name));
  if (beyond.length === 0 || capabilities.includes('all')) return;
  throw notAllowed(`cap_add ${beyond.map(quote).join(', ')}`, `--allow-caps ${beyond.join(',')}`);
}

function checkNamespaces(modes: Readonly<Record<string, string>>, allow: Allowances): void {
  for (const [setting, mode] of Object.entries(modes)) {
    const isOwn = ['', 'private', 'shareable', 'none'].includes(mode);
    if (!isOwn && !allow.hostNamespaces) throw notAllowed(`${setting} = ${quote(mode)}`, '--allow-host-namespaces');
  }
}

/** Paths are judged apart, since that takes a look at the disk. */
export function checkContainerAllowed(config: DockerConfig, allow: Allowances): void {
  if (config.privileged && !allow.privileged) throw notAllowed('privileged', '--allow-privileged');
  checkCapabilities(config.cap_add, DEFAULT_CAPABILITIES, allow);
  const { pid_mode, ipc_mode, uts_mode, userns_mode, cgroupns } = config;
  checkNamespaces({ pid_mode, ipc_mode, uts_mode, userns_mode, cgroupns }, allow);
  const [device] = config.devices;
  if (device && !allow.hostPaths) throw notAllowed(`the device ${quote(device.host_path)}`, '--allow-host-paths');
}

export function checkExecAllowed(config: ExecConfig, isRoot: boolean, allow: Allowances): void {
  if (isRoot && !allow.privileged)
    throw notAllowed('an exec task with root as its user or group', '--allow-privileged');
  checkCapabilities(config.cap_add, allow.privileged ? DEFAULT_CAPABILITIES : HARMLESS_CAPABILITIES, allow);
  checkNamespaces({ pid_mode: config.pid_mode, ipc_mode: config.ipc_mode }, allow);
}

/** The capabilities that an `exec` task holds. */
export function execCapabilities({ cap_add, cap_drop }: ExecConfig, uid: number): string[] {
  const usual = uid === 0 && !cap_drop.includes('all') ? DEFAULT_CAPABILITIES : [];
  return [...new Set([...usual.filter((name) => !cap_drop.includes(name)), ...cap_add])];
}
