import type { Node, Resources } from '#libs/domain';
import { drainSpecShape } from '../drains/shape.js';
import { indexesOf, keyed, rfc3339, type Wire } from '../wire/values.js';

function resourcesShape({ cpuMhz, memoryMiB, diskMiB }: Resources): Wire {
  return { Cpu: { CpuShares: cpuMhz }, Memory: { MemoryMB: memoryMiB }, Disk: { DiskMB: diskMiB } };
}

/** Older CLIs panic without these. */
function legacyResources({ cpuMhz, memoryMiB, diskMiB }: Resources): Wire {
  return { CPU: cpuMhz, MemoryMB: memoryMiB, DiskMB: diskMiB };
}

export function nodeResources({ resources, reserved, dynamicPorts, address, bridge }: Node): Wire {
  return {
    NodeResources: {
      ...resourcesShape(resources),
      Networks: [{ Mode: 'host', IP: address }, ...(bridge ? [{ Mode: 'bridge', IP: '' }] : [])],
      MinDynamicPort: dynamicPorts.min,
      MaxDynamicPort: dynamicPorts.max,
    },
    ReservedResources: { ...resourcesShape(reserved), Networks: { ReservedHostPorts: '' } },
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
      () => ({ Detected: true, Healthy: true, HealthDescription: 'Healthy' }),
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
