import { NO_ID, type Fields, type Json } from '../import/fields.js';
import { asGiven, upcastersOf, type Change, type Lineage } from '../import/lineage.js';
import { DEFAULT_POOL } from '../pool/model.js';
import type { Resources } from '../resources/resources.js';
import type { Node, NodeProfile } from './model.js';

/** In place of a secret's hash, which Nomad does not give out. The first agent to register with its id takes it over. */
export const UNCLAIMED = 'imported';

/** Nomad's defaults. */
const DYNAMIC_PORTS = { min: 20_000, max: 32_000 };
const HIGHEST_PORT = 65_535;

const addEligibility: Change<null> = (node) =>
  node.text('SchedulingEligibility') ? null : { SchedulingEligibility: node.flag('Drain') ? 'ineligible' : 'eligible' };

const listDrivers: Change<null> = (node) => {
  if (Object.keys(node.object('Drivers').json).length > 0) return null;
  const names = Object.entries(node.labels('Attributes')).flatMap(([key, value]) =>
    /^(1|true)$/i.test(value) ? (/^driver\.([^.]+)$/.exec(key)?.[1] ?? []) : [],
  );
  if (names.length === 0) return null;
  return { Drivers: Object.fromEntries(names.map((name) => [name, { Detected: true, Healthy: true }])) };
};

function byDimension(flat: Fields): Json {
  return {
    Cpu: { CpuShares: flat.whole('CPU') },
    Memory: { MemoryMB: flat.whole('MemoryMB') },
    Disk: { DiskMB: flat.whole('DiskMB', Number.MAX_SAFE_INTEGER) },
  };
}

// Later releases still send the old pair, as zeros, so the new fields win.
const splitResources: Change<null> = (node) => {
  if (node.has('NodeResources') || !node.has('Resources')) return null;
  const flat = node.object('Resources');
  return { NodeResources: { ...byDimension(flat), Networks: flat.list('Networks').map(({ json }) => json) } };
};

const splitReserved: Change<null> = (node) => {
  if (node.has('ReservedResources') || !node.has('Reserved')) return null;
  const flat = node.object('Reserved');
  const ports = flat.list('Networks').flatMap((network) => network.list('ReservedPorts'));
  const ReservedHostPorts = ports.map((port) => port.whole('Value')).join(',');
  return { ReservedResources: { ...byDimension(flat), Networks: { ReservedHostPorts } } };
};

const addPool: Change<null> = (node) => (node.text('NodePool') ? null : { NodePool: DEFAULT_POOL });

export const NODE_LINEAGE: Lineage<null> = [
  [addEligibility, listDrivers, splitResources, splitReserved], // 1: before 0.9
  [addPool], // 2: 0.9 to 1.5
  [], // 3: since 1.6
];

function resourcesOf(resources: Fields): Resources {
  return {
    cpuMhz: resources.object('Cpu').whole('CpuShares'),
    memoryMiB: resources.object('Memory').whole('MemoryMB'),
    diskMiB: resources.object('Disk').whole('DiskMB', Number.MAX_SAFE_INTEGER),
  };
}

function addressOf(node: Fields, attributes: Record<string, string>): string {
  const networks = node.object('NodeResources').list('Networks');
  return (
    networks.map((network) => network.text('IP')).find(Boolean) ||
    attributes['unique.network.ip-address'] ||
    node.text('Address') ||
    node.text('HTTPAddr').replace(/:\d+$|[[\]]/g, '') ||
    '127.0.0.1'
  );
}

/** What a node in Nomad's latest shape says of itself. */
export function profileOf(node: Fields): Omit<NodeProfile, 'v'> {
  const id = node.text('ID') || NO_ID;
  const attributes = node.labels('Attributes');
  const resources = node.object('NodeResources');
  const usable = ([name, driver]: [string, Fields]): boolean =>
    name !== '' && (driver.flag('Detected') ?? true) && (driver.flag('Healthy') ?? true);
  return {
    name: node.text('Name') || id,
    datacenter: node.text('Datacenter') || 'dc1',
    pool: node.text('NodePool') || DEFAULT_POOL,
    nodeClass: node.text('NodeClass'),
    address: addressOf(node, attributes),
    hostId: id,
    agentVersion: attributes['nomad.version'] ?? node.text('Version'),
    memberId: null,
    attributes,
    meta: node.labels('Meta'),
    drivers: node
      .entries('Drivers')
      .filter(usable)
      .map(([name]) => name),
    bridge: resources.list('Networks').some((network) => network.text('Mode') === 'bridge'),
    hostVolumes: node
      .entries('HostVolumes')
      .map(([name, volume]) => ({ name, path: volume.text('Path'), readOnly: volume.flag('ReadOnly') ?? false }))
      .filter(({ name, path }) => name !== '' && path !== ''),
    resources: resourcesOf(resources),
    reserved: resourcesOf(node.object('ReservedResources')),
    dynamicPorts: {
      min: resources.whole('MinDynamicPort', HIGHEST_PORT) || DYNAMIC_PORTS.min,
      max: resources.whole('MaxDynamicPort', HIGHEST_PORT) || DYNAMIC_PORTS.max,
    },
  };
}

export function isEligible(node: Fields): boolean {
  return node.text('SchedulingEligibility') === 'eligible' && !node.has('DrainStrategy');
}

/** No agent of Drover's has been there, so it is down. Its times and indexes are those of the commit that holds it. */
function adoptNode(node: Fields): Omit<Node, 'v'> {
  return {
    ...profileOf(node),
    id: node.text('ID') || NO_ID,
    secretHash: UNCLAIMED,
    status: 'down',
    statusSinceMs: 0,
    eligible: isEligible(node),
    drain: null,
    lastDrain: null,
    notices: [],
    createIndex: 0,
    modifyIndex: 0,
  };
}

export const nodeUpcasters = upcastersOf(NODE_LINEAGE, asGiven, () => null, adoptNode);
