// A task's settings, in the words of the Engine API.
import { allocationName, coresOf, insidePort, memoryLimitMiB } from '#libs/domain';
import type { AllocationContext, ContainerLaunch, DockerConfig, DriverContext, TaskSpec } from '#libs/domain';
import type { SharedNetwork } from '../driver.js';
import type { Dns } from '../network/name-files.js';
import { isOwnAddress, PROTOCOLS, type PublishedPort } from '../network/ports.js';
import { cpuQuotaUs, cpuShares } from '../process/cgroups.js';
import { ALLOCATION_LABEL, NODE_LABEL, type ContainerBody } from './containers.js';

const MIB = 1024 * 1024;
/** The engine adds some 70 bytes to each line, so a small log of short lines needs many times its size. */
const MIN_ENGINE_LOG_MIB = 32;
const DEFAULT_CPU_PERIOD_US = 100_000;

export const ownLabels = ({ node, assignment }: AllocationContext): Record<string, string> => ({
  [NODE_LABEL]: node.id,
  [ALLOCATION_LABEL]: assignment.allocId,
});

export function publishing(
  address: string,
  ports: readonly PublishedPort[],
): { ExposedPorts: object; PortBindings: object } {
  const HostIp = isOwnAddress(address) ? address : '';
  const bindings = new Map<string, object[]>();
  for (const { host, inside } of ports) {
    for (const key of PROTOCOLS.map((protocol) => `${inside}/${protocol}`)) {
      bindings.set(key, [...(bindings.get(key) ?? []), { HostIp, HostPort: String(host) }]);
    }
  }
  const ExposedPorts = Object.fromEntries([...bindings.keys()].map((key) => [key, {}]));
  return { ExposedPorts, PortBindings: Object.fromEntries(bindings) };
}

/** The task's own settings, and where it has none, its group's. */
export function dnsOf({ group }: AllocationContext, config?: DockerConfig): Dns {
  const { Servers = [], Searches = [], Options = [] } = group.Networks[0]?.DNS ?? {};
  const either = (own: string[] | undefined, shared: string[]): string[] => (own?.length ? own : shared);
  return {
    Servers: either(config?.dns_servers, Servers),
    Searches: either(config?.dns_search_domains, Searches),
    Options: either(config?.dns_options, Options),
  };
}

export const resolving = ({ Servers, Searches, Options }: Dns): object => ({
  Dns: Servers,
  DnsSearch: Searches,
  DnsOptions: Options,
});

function publishedPorts(context: DriverContext, config: DockerConfig): PublishedPort[] {
  const { assignment, group } = context;
  if (group.Networks[0]?.Mode === 'bridge' || /^(host|none|container:.*)$/.test(config.network_mode)) return [];
  // A job from before `ports` existed has `port_map`, and counts on all its ports being published.
  const listed = config.ports.length === 0 && Object.keys(config.port_map).length > 0 && group.Tasks.length === 1;
  return assignment.ports
    .filter(({ label }) => listed || config.ports.includes(label) || Object.hasOwn(config.port_map, label))
    .map(({ label, value }) => ({
      host: value,
      inside: config.port_map[label] ?? insidePort(context, label) ?? value,
    }));
}

function ownNetwork(context: DriverContext, config: DockerConfig): { top: object; host: object } {
  const { ExposedPorts, PortBindings } = publishing(context.assignment.address, publishedPorts(context, config));
  const { network_mode, network_aliases, ipv4_address, ipv6_address, mac_address } = config;
  const IPAMConfig = { IPv4Address: ipv4_address, IPv6Address: ipv6_address };
  const endpoint = { Aliases: network_aliases, MacAddress: mac_address, IPAMConfig };
  const hasEndpoint = network_aliases.length > 0 || ipv4_address || ipv6_address || mac_address;
  const NetworkingConfig = hasEndpoint ? { EndpointsConfig: { [network_mode || 'default']: endpoint } } : undefined;
  const dns = network_mode.startsWith('container:') ? {} : resolving(dnsOf(context, config));
  return {
    top: { Hostname: config.hostname, MacAddress: mac_address, ExposedPorts, NetworkingConfig },
    host: { NetworkMode: network_mode || 'default', PortBindings, ExtraHosts: config.extra_hosts, ...dns },
  };
}

function limits(context: DriverContext, config: DockerConfig): object {
  const { CPU, MemoryMB } = context.task.Resources;
  const ownMiB = memoryLimitMiB(context);
  const limitMiB = ownMiB === null ? config.memory_hard_limit : Math.max(ownMiB, config.memory_hard_limit);
  const CpuPeriod = config.cpu_cfs_period || DEFAULT_CPU_PERIOD_US;
  return {
    Memory: limitMiB * MIB,
    MemorySwap: limitMiB * MIB,
    MemoryReservation: limitMiB === 0 || limitMiB > MemoryMB ? MemoryMB * MIB : 0,
    CpuShares: cpuShares(CPU),
    ...(config.cpu_hard_limit ? { CpuPeriod, CpuQuota: cpuQuotaUs(coresOf(context), CpuPeriod) } : {}),
    CpusetCpus: config.cpuset_cpus,
    PidsLimit: config.pids_limit || undefined,
    ShmSize: config.shm_size,
    OomScoreAdj: config.oom_score_adj,
    Ulimits: Object.entries(config.ulimit).map(([Name, range]) => {
      const [Soft, Hard = Soft] = range.split(':').map(Number);
      return { Name, Soft, Hard };
    }),
  };
}

function rights(config: DockerConfig): object {
  const names = (list: readonly string[]): string[] => list.map((name) => name.toUpperCase());
  const keepsNetRaw = config.privileged || config.cap_add.some((name) => name === 'net_raw' || name === 'all');
  return {
    Privileged: config.privileged,
    CapAdd: names(config.cap_add),
    CapDrop: names(keepsNetRaw ? config.cap_drop : [...config.cap_drop, 'net_raw']),
    GroupAdd: config.group_add,
    Sysctls: config.sysctl,
    PidMode: config.pid_mode === 'private' ? '' : config.pid_mode,
    IpcMode: config.ipc_mode,
    UTSMode: config.uts_mode,
    UsernsMode: config.userns_mode,
    CgroupnsMode: config.cgroupns,
    ReadonlyRootfs: config.readonly_rootfs,
    Devices: config.devices.map(({ host_path, container_path, cgroup_permissions }) => ({
      PathOnHost: host_path,
      PathInContainer: container_path || host_path,
      CgroupPermissions: cgroup_permissions || 'rwm',
    })),
  };
}

/**
 * The engine holds the output while no agent copies it. Its files are large, because it skips any that is written and
 * rotated while a reader is still in the one before.
 */
function logging({ LogConfig }: TaskSpec, { logging: given }: DockerConfig): object {
  const Type = given?.type || given?.driver || 'json-file';
  const kept = {
    'max-size': `${Math.max(LogConfig.MaxFiles * LogConfig.MaxFileSizeMB, MIN_ENGINE_LOG_MIB)}m`,
    'max-file': '2',
  };
  return { Type, Config: { ...(Type === 'json-file' ? kept : {}), ...given?.config } };
}

/** `network` is given if the task joins its group's. `files` is the part of `HostConfig` that names the host's files. */
export function containerSpec(
  context: DriverContext,
  { config, environment }: ContainerLaunch,
  parts: { readonly image: string; readonly network: SharedNetwork | undefined; readonly files: object },
): ContainerBody {
  const { job, group, task, assignment } = context;
  const { top, host } = parts.network
    ? { top: {}, host: { NetworkMode: `container:${parts.network.containerId}` } }
    : ownNetwork(context, config);
  const command = [...(config.command ? [config.command] : []), ...config.args];
  return {
    Image: parts.image,
    Cmd: command.length > 0 ? command : undefined,
    Entrypoint: config.entrypoint.length > 0 ? config.entrypoint : undefined,
    Env: [...environment].map(([name, value]) => `${name}=${value}`),
    User: task.User,
    WorkingDir: config.work_dir,
    Tty: config.tty,
    OpenStdin: config.interactive,
    Healthcheck: config.healthchecks?.disable ? { Test: ['NONE'] } : undefined,
    // Not Nomad's `com.hashicorp.nomad.alloc_id`: a Nomad client on the same engine would remove them as its orphans.
    Labels: {
      ...config.labels,
      'drover.namespace': job.Namespace,
      'drover.job_id': job.ID,
      'drover.alloc_name': allocationName({ jobId: job.ID, group: group.Name, slot: assignment.slot }),
      'drover.task_name': task.Name,
      ...ownLabels(context),
    },
    ...top,
    HostConfig: {
      ...host,
      ...limits(context, config),
      ...rights(config),
      ...parts.files,
      Init: config.init || undefined,
      Runtime: config.runtime,
      StorageOpt: config.storage_opt,
      VolumeDriver: config.volume_driver,
      LogConfig: logging(task, config),
    },
  };
}
