import type { Node, Resources } from '#libs/domain';
import { drainSpecShape } from '../drains/shape.js';
import { indexesOf, keyed, rfc3339, type Wire } from '../wire/values.js';

function resourcesShape({ cpuMhz, memoryMiB, diskMiB }: Resources, cores: Wire): Wire {
  return { Cpu: { CpuShares: cpuMhz, ...cores }, Memory: { MemoryMB: memoryMiB }, Disk: { DiskMB: diskMiB } };
}

/** A node has one address, and does not say which device has it. */
function networksShape({ address, bridge }: Node): Wire {
  const [Family, bits] = address.includes(':') ? ['ipv6', 128] : ['ipv4', 32];
  const Addresses = [{ Address: address, Alias: 'default', Family, Gateway: '', ReservedPorts: '' }];
  const modes = bridge ? ['host', 'bridge'] : ['host'];
  return {
    Networks: modes.map((Mode) => {
      const [IP, CIDR] = Mode === 'host' ? [address, `${address}/${bits}`] : ['', ''];
      return { Mode, IP, CIDR, Device: '', MBits: 0 };
    }),
    NodeNetworks: modes.map((Mode) => ({
      Mode,
      Addresses: Mode === 'host' ? Addresses : null,
      Device: '',
      MacAddress: '',
      Speed: 0,
    })),
  };
}

/** Nomad's fields for what Drover's nodes do not have. */
const UNSET_IN_NODE = {
  CSIControllerPlugins: null,
  CSINodePlugins: null,
  CgroupParent: '',
  ComputedClass: '',
  GCVolumesOnNodeGC: false,
  HostNetworks: null,
  IdentitySigningKeyID: '',
  LastAllocUpdateIndex: 0,
  LastMissedHeartbeatIndex: 0,
  Links: null,
  NodeMaxAllocs: 0,
  SecretID: '',
};

/** Older CLIs panic without these. */
function legacyResources({ cpuMhz, memoryMiB, diskMiB }: Resources): Wire {
  return { CPU: cpuMhz, MemoryMB: memoryMiB, DiskMB: diskMiB };
}

export function nodeResources(node: Node): Wire {
  const { resources, reserved, dynamicPorts, attributes } = node;
  const cores = attributes['cpu.numcores'] ?? '';
  const TotalCpuCores = /^\d{1,4}$/.test(cores) ? Number(cores) : 0;
  return {
    NodeResources: {
      ...resourcesShape(resources, { TotalCpuCores, ReservableCpuCores: null }),
      ...networksShape(node),
      Devices: null,
      Processors: { Topology: null },
      MinDynamicPort: dynamicPorts.min,
      MaxDynamicPort: dynamicPorts.max,
    },
    ReservedResources: { ...resourcesShape(reserved, { ReservedCpuCores: null }), Networks: { ReservedHostPorts: '' } },
  };
}

export function nodeStub(node: Node): Wire {
  const { lastDrain } = node;
  return {
    ID: node.id,
    Name: node.name,
    Address: node.address,
    Datacenter: node.datacenter,
    NodeClass: node.nodeClass,
    NodePool: node.pool,
    MemberID: node.memberId ?? '',
    Version: node.agentVersion,
    Drain: node.drain !== null,
    SchedulingEligibility: node.eligible ? 'eligible' : 'ineligible',
    Status: node.status,
    StatusDescription: '',
    // A node lists only the drivers that it can use.
    Drivers: keyed(
      node.drivers,
      (name) => name,
      () => ({ Detected: true, Healthy: true, HealthDescription: 'Healthy', Attributes: null, UpdateTime: null }),
    ),
    HostVolumes: keyed(
      node.hostVolumes,
      ({ name }) => name,
      ({ name, path, readOnly }) => ({ Name: name, Path: path, ReadOnly: readOnly }),
    ),
    LastDrain: lastDrain && {
      Status: lastDrain.status,
      StartedAt: rfc3339(lastDrain.startedAtMs),
      UpdatedAt: rfc3339(lastDrain.updatedAtMs),
      AccessorID: lastDrain.accessorId ?? '',
      Meta: lastDrain.meta,
    },
    ...indexesOf(node),
  };
}

export function nodeShape(node: Node): Wire {
  const { drain } = node;
  return {
    ...nodeStub(node),
    ...UNSET_IN_NODE,
    // Agents listen on no port. Given none, the CLI goes through the API for logs.
    HTTPAddr: '',
    TLSEnabled: false,
    Attributes: node.attributes,
    Meta: node.meta,
    ...nodeResources(node),
    Resources: legacyResources(node.resources),
    Reserved: legacyResources(node.reserved),
    DrainStrategy: drain && {
      ...drainSpecShape(drain),
      StartedAt: rfc3339(drain.startedAtMs),
      ForceDeadline: rfc3339(drain.forceAtMs),
    },
    StatusUpdatedAt: Math.floor(node.statusSinceMs / 1000),
    Events: node.notices.map((notice) => ({
      Subsystem: notice.subsystem,
      Message: notice.message,
      Details: notice.details,
      Timestamp: rfc3339(notice.timeMs),
      CreateIndex: notice.index,
    })),
  };
}
