// Everything that a Nomad job can ask for and Drover does not do. It is refused when running without it would be
// wrong, and dropped with a warning when it is a preference. To support one, remove its row and add it to the spec.
import { isRecord } from './lenient.js';
import type { Report } from './report.js';

type Applies = (value: unknown) => boolean;

interface Row {
  readonly effect: 'refuse' | 'warn';
  /** The JSON field. */
  readonly key: string;
  /** What a job file calls it. */
  readonly name: string;
  /** The way out, or what happens instead. */
  readonly advice: string;
  readonly applies: Applies;
}

/** The CLI and Nomad's server write zero values for what a job does not set. */
function isSet(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isRecord(value) ? Object.values(value).some(isSet) : Boolean(value);
}

/** For a block that means something even when it is empty. */
const isPresent: Applies = (value) => value !== undefined;
const hasEntries: Applies = (value) => (isRecord(value) ? Object.keys(value).length > 0 : isSet(value));
const is =
  (...values: string[]): Applies =>
  (value) =>
    typeof value === 'string' && values.includes(value.toLowerCase());
const isNot =
  (usual: string): Applies =>
  (value) =>
    isSet(value) && value !== usual;
const inFields =
  (keys: string[], applies: Applies): Applies =>
  (value) =>
    isRecord(value) &&
    Object.entries(value).some(([key, member]) => keys.includes(key.toLowerCase()) && applies(member));

function refuse(key: string, name: string, advice: string, applies: Applies = isSet): Row {
  return { effect: 'refuse', key, name, advice, applies };
}

function warn(key: string, name: string, advice: string, applies: Applies = isSet): Row {
  return { effect: 'warn', key, name, advice, applies };
}

const NO_CONSUL = 'Drover keeps its own registry of services and does not talk to Consul';
const USE_HOST_PATH = 'use a path on the host, with a constraint for the nodes that have it';
const USE_ENV = 'pass the values in env, or have the command fetch them';
const NO_NAMESPACE = "remove it, since tasks share their host's network";
const LAST_RESULT = "a check's status is its last result";

const affinity = warn('Affinities', 'affinity', 'use a constraint or a spread to steer placement');
const consul = warn('Consul', 'consul', NO_CONSUL, inFields(['namespace', 'partition', 'cluster'], isNot('default')));
const checkRestart = warn('CheckRestart', 'check_restart', 'a failing check does not restart its task');
const addressMode = refuse(
  'AddressMode',
  'an address_mode of alloc or driver',
  'use "host"',
  is('alloc', 'alloc_ipv6', 'driver'),
);

// prettier-ignore
const TABLE = {
  job: [
    refuse('Type', 'type "sysbatch"', 'use a batch job with distinct_hosts and a count', is('sysbatch')),
    refuse('Periodic', 'periodic', 'submit a batch job from cron', isPresent),
    refuse('ParameterizedJob', 'parameterized', 'submit a batch job for each run, with its inputs in meta', isPresent),
    refuse('Payload', 'a dispatch payload', 'pass the input in meta or env'),
    refuse('Multiregion', 'multiregion', 'submit the job to each region'),
    warn('AllAtOnce', 'all_at_once', 'what fits is placed, and the rest waits for room'),
    warn('UI', 'ui', 'its description and links are not kept'),
    warn('ConsulNamespace', 'a Consul namespace', NO_CONSUL, isNot('default')),
    warn('VaultNamespace', 'a Vault namespace', 'Drover does not talk to Vault'),
    affinity,
  ],
  group: [
    refuse('Volumes', 'volume', USE_HOST_PATH, hasEntries),
    affinity,
    consul,
  ],
  disk: [
    refuse('Sticky', 'ephemeral_disk sticky', USE_HOST_PATH),
    refuse('Migrate', 'ephemeral_disk migrate', USE_HOST_PATH),
  ],
  scaling: [
    warn('Policy', 'scaling policy', 'min and max hold, but nothing scales the group by itself', hasEntries),
  ],
  restart: [
    warn('RenderTemplates', 'render_templates', 'there are no templates to render'),
  ],
  network: [
    refuse('Mode', 'a network mode other than host (bridge, cni, none)', 'use mode = "host"', isNot('host')),
    refuse('DNS', 'network dns', NO_NAMESPACE),
    refuse('Hostname', 'network hostname', NO_NAMESPACE),
    refuse('CNI', 'network cni', NO_NAMESPACE),
    warn('MBits', 'network mbits', 'bandwidth is not reserved'),
    warn('Device', 'network device', "ports use the node's address"),
    warn('CIDR', 'network cidr', "ports use the node's address"),
    warn('IP', 'network ip', "ports use the node's address"),
  ],
  port: [
    refuse('HostNetwork', 'host_network', "remove it to use the node's address", isNot('default')),
    warn('IgnoreCollision', 'ignore_collision', 'a node gives a static port to one allocation at a time'),
  ],
  task: [
    refuse('Templates', 'template', USE_ENV),
    refuse('Artifacts', 'artifact', 'install the files on the nodes, or have the command download them'),
    refuse('Lifecycle', 'lifecycle', 'run the steps in order from one command'),
    refuse('Leader', 'leader', 'remove it, and have the other tasks exit by themselves'),
    refuse('User', 'user', "remove it to run as the agent's user, or switch user in the command"),
    refuse('VolumeMounts', 'volume_mount', USE_HOST_PATH),
    refuse('CSIPluginConfig', 'csi_plugin', 'mount the storage on the host'),
    refuse('Vault', 'vault', USE_ENV, isPresent),
    refuse('Secrets', 'secret', USE_ENV),
    refuse('Identity', 'identity with env or file', 'pass a token in env', inFields(['env', 'file', 'filepath'], isSet)),
    refuse('Identities', 'a named identity', 'pass a token in env'),
    refuse('DispatchPayload', 'dispatch_payload', 'pass the input in meta or env'),
    refuse('Actions', 'action', 'run the command as a batch job'),
    refuse('Schedule', 'schedule', 'stop and start the job from cron'),
    refuse('Kind', 'a task kind (a Connect proxy or gateway)', 'remove the task'),
    warn('ScalingPolicies', 'task scaling', "nothing changes a task's resources by itself"),
    affinity,
    consul,
  ],
  resources: [
    refuse('Cores', 'cores', 'ask for cpu in MHz'),
    refuse('Devices', 'device', 'use a constraint on the meta of the nodes that have it'),
    refuse('NUMA', 'numa', 'remove it, and pin the process in the command', inFields(['affinity'], isNot('none'))),
    refuse('DiskMB', 'disk in resources', "set size in the group's ephemeral_disk"),
    warn('MemoryMaxMB', 'memory_max', 'memory is not oversubscribed'),
    warn('SecretsMB', 'resources secrets', 'the secrets directory has no size of its own'),
    warn('IOPS', 'iops', 'disk bandwidth is not reserved'),
  ],
  logs: [
    warn('Enabled', 'logs enabled', 'set disabled = true to turn logs off', (value) => value === false),
  ],
  rawExec: [
    refuse('cgroup_v1_override', 'cgroup_v1_override', 'join the cgroup in the command'),
    refuse('cgroup_v2_override', 'cgroup_v2_override', 'join the cgroup in the command'),
    warn('oom_score_adj', 'oom_score_adj', "the task has the agent's score"),
  ],
  service: [
    refuse('Connect', 'connect', 'find the service through /v1/service and dial it directly', isPresent),
    addressMode,
    checkRestart,
    warn('Meta', 'service meta', 'a registration holds only tags', hasEntries),
    warn('CanaryMeta', 'canary_meta', 'a registration holds only tags', hasEntries),
    warn('TaggedAddresses', 'tagged_addresses', NO_CONSUL, hasEntries),
    warn('EnableTagOverride', 'enable_tag_override', NO_CONSUL),
    warn('Weights', 'weights', NO_CONSUL),
    warn('Identity', 'service identity', NO_CONSUL),
    warn('Kind', 'service kind', NO_CONSUL),
    warn('Cluster', 'service cluster', NO_CONSUL, isNot('default')),
  ],
  check: [
    refuse('Type', 'a script check', 'use an http or tcp check', is('script')),
    refuse('Type', 'a grpc check', 'use a tcp check on the same port', is('grpc')),
    addressMode,
    checkRestart,
    warn('Expose', 'check expose', 'there is no Connect proxy'),
    warn('InitialStatus', 'initial_status', 'a check is pending until it has run'),
    warn('SuccessBeforePassing', 'success_before_passing', LAST_RESULT),
    warn('FailuresBeforeCritical', 'failures_before_critical', LAST_RESULT),
    warn('FailuresBeforeWarning', 'failures_before_warning', LAST_RESULT),
    warn('Notes', 'check notes', 'they are not kept'),
  ],
} satisfies Record<string, Row[]>;

export type Block = keyof typeof TABLE;

export function unsupportedKeys(block: Block): string[] {
  return TABLE[block].map((row) => row.key);
}

/** Reports the block's unsupported fields, and returns their keys so that no one complains about them twice. */
export function reportUnsupported(block: Block, input: object, report: Report): string[] {
  const rows = TABLE[block].filter((row) => row.applies(Reflect.get(input, row.key)));
  for (const { effect, name, advice } of rows) {
    if (effect === 'refuse') report.refuse(`${name} is not supported; ${advice}`);
    else report.warn(`${name} is ignored; ${advice}`);
  }
  return rows.map((row) => row.key);
}
