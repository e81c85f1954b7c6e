import type { Allocation, Grant, GrantedNetwork, GroupSpec } from '#libs/domain';
import { resourcesShape } from '../jobs/spec-shape.js';
import { keyed, type Wire } from '../wire/values.js';

/** What an allocation that Drover placed was given follows from its group. */
export function grantOf({ ports, address, oversubscribed }: Allocation, group: GroupSpec | undefined): Grant {
  const granted = ports.map((port) => ({ ...port, to: port.to ?? 0, address }));
  const network: GrantedNetwork = {
    mode: group?.Networks[0]?.Mode ?? 'host',
    device: '',
    cidr: '',
    address,
    mbits: 0,
    staticPorts: granted.filter((port) => port.static),
    dynamicPorts: granted.filter((port) => !port.static),
  };
  return {
    tasks: (group?.Tasks ?? []).map(({ Name, Resources }) => ({
      name: Name,
      cpuMhz: Resources.CPU,
      memoryMiB: Resources.MemoryMB,
      memoryMaxMiB: oversubscribed ? Resources.MemoryMaxMB : 0,
      networks: [],
    })),
    networks: ports.length > 0 ? [network] : [],
    ports: granted,
  };
}

function portShape({ label, value, to }: GrantedNetwork['staticPorts'][number]): Wire {
  return { Label: label, Value: value, To: to, HostNetwork: 'default' };
}

function networkShape(network: GrantedNetwork): Wire {
  return {
    Mode: network.mode,
    Device: network.device,
    CIDR: network.cidr,
    IP: network.address,
    MBits: network.mbits,
    ReservedPorts: network.staticPorts.map(portShape),
    DynamicPorts: network.dynamicPorts.map(portShape),
  };
}

function byTask({ tasks }: Grant, shape: (task: Grant['tasks'][number], Networks: Wire[] | null) => Wire | null): Wire {
  return keyed(
    tasks,
    ({ name }) => name,
    (task) => shape(task, task.networks.length > 0 ? task.networks.map(networkShape) : null),
  );
}

export function allocatedResources(alloc: Allocation, grant: Grant, group: GroupSpec | undefined): Wire {
  return {
    TaskLifecycles: byTask(grant, ({ name }) => group?.Tasks.find(({ Name }) => Name === name)?.Lifecycle ?? null),
    Tasks: byTask(grant, ({ cpuMhz, memoryMiB, memoryMaxMiB }, Networks) => ({
      Cpu: { CpuShares: cpuMhz, ReservedCores: null },
      Devices: null,
      Memory: { MemoryMB: memoryMiB, MemoryMaxMB: memoryMaxMiB },
      Networks,
    })),
    Shared: {
      DiskMB: alloc.resources.diskMiB,
      Networks: grant.networks.map(networkShape),
      Ports: grant.ports.map((port) => ({ Label: port.label, Value: port.value, To: port.to, HostIP: port.address })),
    },
  };
}

/** Nomad's older fields, from which the CLI still prints. */
export function legacyResources(alloc: Allocation, grant: Grant): Wire {
  const { cpuMhz, memoryMiB, diskMiB } = alloc.resources;
  const shared = grant.networks.map(networkShape);
  const ofTasks = grant.tasks.flatMap(({ networks }) => networks.map(networkShape));
  const memoryMaxMiB = grant.tasks.reduce((sum, task) => sum + Math.max(task.memoryMiB, task.memoryMaxMiB), 0);
  return {
    Resources: resourcesShape(cpuMhz, memoryMiB, memoryMaxMiB, diskMiB, [...ofTasks, ...shared]),
    SharedResources: resourcesShape(0, 0, 0, diskMiB, shared),
    TaskResources: byTask(grant, (task, Networks) =>
      resourcesShape(task.cpuMhz, task.memoryMiB, task.memoryMaxMiB, 0, Networks),
    ),
  };
}
