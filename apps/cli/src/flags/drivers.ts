import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AgentOptions } from '#apps/agent';
import { Flag } from './flag.js';
import { commaSeparated, Expected, matching, type Parse } from './values.js';

type HostVolume = NonNullable<AgentOptions['hostVolumes']>[number];
type DriverOptions = Pick<
  AgentOptions,
  'rawExec' | 'exec' | 'cgroupParent' | 'dockerHost' | 'dockerAuthFile' | 'allow' | 'hostVolumes'
>;

export interface DriverFlags {
  readonly rawExec: boolean;
  readonly exec: boolean;
  readonly cgroupParent?: string;
  readonly docker: boolean;
  readonly dockerHost?: string;
  readonly dockerAuthFile?: string;
  readonly hostVolume?: HostVolume[];
  readonly allowPrivileged: boolean;
  readonly allowCaps?: string[];
  readonly allowHostNamespaces: boolean;
  readonly allowHostPaths: boolean;
}

const USUAL_DOCKER_HOST = 'unix:///var/run/docker.sock';

const existingPath: Parse<string> = (text) => {
  if (!text || !existsSync(text)) throw new Expected('a path that exists');
  return resolve(text);
};

const hostVolume: Parse<HostVolume[]> = (text) => {
  const [, name, path, mode] = /^([^\s=,]{1,128})=([^,]+?)(?::(ro|rw))?$/.exec(text) ?? [];
  if (!name || !path) throw new Expected('NAME=PATH or NAME=PATH:ro, without commas');
  if (!existsSync(path)) throw new Expected('NAME=PATH with a path that exists');
  return [{ name, path: realpathSync(path), readOnly: mode === 'ro' }];
};

const capability = matching(/^\w{1,64}$/, 'names of capabilities, such as net_admin, or all');
const capabilities: Parse<string[]> = (text) =>
  commaSeparated(text).map((name) => capability(name).toLowerCase().replace(/^cap_/, ''));

const engineAddress = matching(/^(unix:\/\/\/|\/|tcp:\/\/|http:\/\/)\S/, 'unix:///PATH or tcp://HOST:PORT');

const cgroupPath = matching(/^(\/\w[\w.@-]*)+$/, 'a path such as /system.slice/drover-tasks.service');

export const driverFlags = [
  new Flag('--no-raw-exec', 'turn the raw_exec driver off'),
  new Flag('--no-exec', 'turn the exec driver off'),
  new Flag('--cgroup-parent <path>', "a delegated cgroup for exec's tasks, in place of the agent's own", cgroupPath),
  new Flag('--no-docker', 'turn the docker driver off'),
  new Flag(
    '--docker-host <address>',
    'the Docker engine; unless given, DOCKER_HOST or the usual socket',
    engineAddress,
  ),
  new Flag('--docker-auth-file <file>', "a Docker config.json with registries' credentials", existingPath),
  new Flag('--host-volume <name=path[:ro]>', 'a host volume to offer; repeat it for more', hostVolume, {
    repeatable: true,
  }),
  new Flag('--allow-privileged', 'let containers be privileged, and exec tasks run as root'),
  new Flag('--allow-caps <names>', "capabilities that tasks may add beyond Nomad's default list", capabilities, {
    repeatable: true,
  }),
  new Flag('--allow-host-namespaces', "let tasks share the host's pid, ipc, uts, user and cgroup namespaces"),
  new Flag('--allow-host-paths', 'let containers mount devices, named volumes and paths outside their allocation'),
];

export function driverOptionsOf(flags: DriverFlags): DriverOptions {
  const { rawExec, exec, cgroupParent, dockerAuthFile, hostVolume: hostVolumes = [] } = flags;
  const twice = hostVolumes.find(({ name }, index) => hostVolumes.findIndex((each) => each.name === name) < index);
  if (twice) throw new Error(`--host-volume names ${twice.name} more than once.`);
  const dockerHost = flags.docker ? (flags.dockerHost ?? (process.env.DOCKER_HOST || USUAL_DOCKER_HOST)) : undefined;
  const allow = {
    privileged: flags.allowPrivileged,
    capabilities: flags.allowCaps,
    hostNamespaces: flags.allowHostNamespaces,
    hostPaths: flags.allowHostPaths,
  };
  return { rawExec, exec, cgroupParent, dockerHost, dockerAuthFile, allow, hostVolumes };
}

/** The same flags as `DROVER_*` variables, for the agents that `drover dev` starts. */
export function driverVariablesOf(flags: DriverFlags): Record<string, string> {
  const volumes = flags.hostVolume?.map(({ name, path, readOnly }) => `${name}=${path}:${readOnly ? 'ro' : 'rw'}`);
  const values = new Map<string, string | boolean | string[] | undefined>(
    Object.entries({ ...flags, hostVolume: volumes }),
  );
  return Object.fromEntries(driverFlags.map((flag) => [flag.variable, String(values.get(flag.attributeName()) ?? '')]));
}
