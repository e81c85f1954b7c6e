import type { JsonObject } from '../hcl/value.js';
import { Affinities, Constraints } from './placement.js';
import {
  BOOL,
  INT,
  LABEL,
  TEXT,
  TEXTS,
  emptyAsNull,
  many,
  mapOf,
  nullable,
  objectsIn,
  one,
  plain,
  table,
  unsigned,
} from './table.js';

const port = table({
  Label: LABEL,
  Value: plain('static', INT),
  To: plain('to', INT),
  HostNetwork: plain('host_network', TEXT),
  IgnoreCollision: plain('ignore_collision', BOOL),
});

const dns = table({
  Servers: plain('servers', TEXTS),
  Searches: plain('searches', TEXTS),
  Options: plain('options', TEXTS),
});

function separateStaticPorts(object: JsonObject): void {
  const ports = objectsIn(object.DynamicPorts);
  const reserved = [...objectsIn(object.ReservedPorts), ...ports.filter(({ Value }) => Number(Value) > 0)];
  const dynamic = ports.filter(({ Value }) => Number(Value) <= 0);
  object.ReservedPorts = reserved.length > 0 ? reserved : null;
  object.DynamicPorts = dynamic.length > 0 ? dynamic : null;
}

const unsortedNetwork = table({
  Mode: plain('mode', TEXT),
  Device: plain('device', TEXT),
  CIDR: plain('cidr', TEXT),
  IP: plain('ip', TEXT),
  DNS: one('dns', dns),
  ReservedPorts: many('reserved_ports', port),
  DynamicPorts: many('port', port),
  Hostname: plain('hostname', TEXT),
  MBits: nullable('mbits', INT),
  CNI: one('cni', table({ Args: plain('args', mapOf(TEXT)) })),
});

export const network = table(unsortedNetwork.fields, { finish: separateStaticPorts });

const device = table({ Name: LABEL, Count: nullable('count', unsigned(64), 1), Constraints, Affinities });

const numa = table(
  { Affinity: plain('affinity', TEXT, 'none'), Devices: plain('devices', TEXTS) },
  { canonicalize: emptyAsNull('Devices') },
);

function defaultCpu(object: JsonObject): void {
  object.CPU ??= object.Cores === null ? 100 : 0;
}

export const resources = table(
  {
    CPU: nullable('cpu', INT),
    Cores: nullable('cores', INT, 0),
    MemoryMB: nullable('memory', INT, 300),
    MemoryMaxMB: nullable('memory_max', INT),
    DiskMB: nullable('disk', INT),
    Networks: many('network', network),
    Devices: many('device', device),
    NUMA: one('numa', numa),
    SecretsMB: nullable('secrets', INT),
    IOPS: nullable('iops', INT),
  },
  { canonicalize: defaultCpu },
);

/** Only here does Nomad leave a static port among the dynamic ones. */
export const sidecarResources = {
  ...resources,
  fields: { ...resources.fields, Networks: many('network', unsortedNetwork) },
};

export const logs = table({
  MaxFiles: nullable('max_files', INT, 10),
  MaxFileSizeMB: nullable('max_file_size', INT, 10),
  Enabled: nullable('enabled', BOOL),
  Disabled: nullable('disabled', BOOL, false),
});

export const volume = table({
  Name: LABEL,
  Type: plain('type', TEXT),
  Source: plain('source', TEXT),
  ReadOnly: plain('read_only', BOOL),
  Sticky: plain('sticky', BOOL),
  AccessMode: plain('access_mode', TEXT),
  AttachmentMode: plain('attachment_mode', TEXT),
  MountOptions: one(
    'mount_options',
    table({ FSType: plain('fs_type', TEXT), MountFlags: plain('mount_flags', TEXTS) }),
  ),
  PerAlloc: plain('per_alloc', BOOL),
});

export const volumeMount = table({
  Volume: nullable('volume', TEXT),
  Destination: nullable('destination', TEXT),
  ReadOnly: nullable('read_only', BOOL, false),
  PropagationMode: nullable('propagation_mode', TEXT, 'private'),
  SELinuxLabel: nullable('selinux_label', TEXT, ''),
});

export const ephemeralDisk = table({
  Sticky: nullable('sticky', BOOL, false),
  Migrate: nullable('migrate', BOOL, false),
  SizeMB: nullable('size', INT, 300),
});
