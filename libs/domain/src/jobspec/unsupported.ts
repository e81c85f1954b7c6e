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
const USE_VARIABLES = 'keep the values in variables, and read them in a template with nomadVar';
const NO_CSI = 'mount the storage on the nodes, and offer it as a host volume';

const consul = warn('Consul', 'consul', NO_CONSUL, inFields(['namespace', 'partition', 'cluster'], isNot('default')));
const addressMode = refuse('AddressMode', 'an address_mode of alloc_ipv6', 'use "alloc" or "host"', is('alloc_ipv6'));
const isOtherMode: Applies = (value) => isSet(value) && !is('host', 'bridge')(value);

// prettier-ignore
const TABLE = {
  job: [
    refuse('Multiregion', 'multiregion', 'submit the job to each region'),
    warn('AllAtOnce', 'all_at_once', 'what fits is placed, and the rest waits for room'),
    warn('UI', 'ui', 'its description and links are not kept'),
    warn('ConsulNamespace', 'a Consul namespace', NO_CONSUL, isNot('default')),
    warn('VaultNamespace', 'a Vault namespace', 'Drover does not talk to Vault'),
  ],
  group: [
    consul,
  ],
  volume: [
    refuse('Type', 'a csi volume', NO_CSI, is('csi')),
    warn('MountOptions', 'volume mount_options', 'a host volume is mounted as the node has it'),
    warn('AttachmentMode', 'attachment_mode', 'a host volume is a directory', isNot('file-system')),
  ],
  scaling: [
    warn('Policy', 'scaling policy', 'min and max hold, but nothing scales the group by itself', hasEntries),
  ],
  template: [
    warn('VaultGrace', 'vault_grace', 'Drover does not talk to Vault'),
  ],
  network: [
    refuse('Mode', 'a network mode other than host or bridge (cni, none)', 'use mode = "bridge"', isOtherMode),
    refuse('CNI', 'network cni', 'remove it, and use mode = "bridge"'),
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
    refuse('CSIPluginConfig', 'csi_plugin', NO_CSI),
    refuse('Vault', 'vault', USE_VARIABLES, isPresent),
    refuse('Secrets', 'secret', USE_VARIABLES),
    refuse('Identity', 'identity with env or file', 'pass a token in env', inFields(['env', 'file', 'filepath'], isSet)),
    refuse('Identities', 'a named identity', 'pass a token in env'),
    warn('Actions', 'action', 'run the command with alloc exec'),
    refuse('Schedule', 'schedule', 'stop and start the job from a periodic job'),
    refuse('Kind', 'a task kind (a Connect proxy or gateway)', 'remove the task'),
    warn('ScalingPolicies', 'task scaling', "nothing changes a task's resources by itself"),
    consul,
  ],
  resources: [
    refuse('Cores', 'cores', 'ask for cpu in MHz'),
    refuse('Devices', 'device', 'use a constraint on the meta of the nodes that have it'),
    refuse('NUMA', 'numa', 'remove it, and pin the process in the command', inFields(['affinity'], isNot('none'))),
    warn('SecretsMB', 'resources secrets', 'the secrets directory has no size of its own'),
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
    refuse('Type', 'a grpc check', 'use a tcp check on the same port', is('grpc')),
    addressMode,
    warn('Expose', 'check expose', 'there is no Connect proxy'),
    warn('InitialStatus', 'initial_status', 'a check is pending until it has run'),
    warn('FailuresBeforeWarning', 'failures_before_warning', 'a check goes straight to critical'),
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
