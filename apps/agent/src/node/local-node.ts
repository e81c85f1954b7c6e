import { randomBytes, randomUUID } from 'node:crypto';
import { NODE_VERSION, type NodeFacts, type NodeProfile } from '#libs/domain';
import { NodeMeta } from '../calls/node-meta.js';
import { Drivers } from '../drivers/index.js';
import type { AgentOptions } from '../options.js';
import type { NodeRecord } from '../store/records.js';
import type { Store } from '../store/store.js';
import { fingerprint, measureCore } from './fingerprint.js';

/** Nomad's range, which stays below the ports that Linux gives to outgoing connections. */
const DYNAMIC_PORTS = { min: 20_000, max: 32_000 };

/** The node that this agent is. Its address may be known only once it has dialled the API. */
export interface LocalNode {
  readonly id: string;
  readonly secret: string;
  readonly drivers: Drivers;
  readonly meta: NodeMeta;
  profileAt(address: string): NodeProfile;
  factsAt(address: string): NodeFacts;
}

async function loadRecord(store: Store): Promise<NodeRecord> {
  const core = measureCore();
  const stored = await store.node.read();
  if (stored?.core.model === core.model) return stored;
  const { nodeId = randomUUID(), secret = randomBytes(32).toString('base64url'), dynamicMeta = {} } = stored ?? {};
  const record: NodeRecord = { type: 'node', nodeId, secret, core, dynamicMeta };
  await store.node.save(record);
  return record;
}

export async function loadLocalNode(store: Store, options: AgentOptions): Promise<LocalNode> {
  const record = await loadRecord(store);
  const { nodeId: id, secret, core } = record;
  const meta = new NodeMeta({ ...options.meta }, record.dynamicMeta, (dynamicMeta) =>
    store.node.save({ ...record, dynamicMeta }),
  );
  const { hostId, resources, attributes } = fingerprint(store.directory, core, options);
  const drivers = await Drivers.detect(id, store.directory, options);
  const profileAt = (address: string): NodeProfile => ({
    v: NODE_VERSION,
    name: options.name,
    datacenter: options.datacenter,
    pool: options.nodePool,
    nodeClass: options.nodeClass ?? '',
    address,
    hostId,
    memberId: options.memberId ?? null,
    agentVersion: options.version,
    attributes: {
      ...attributes,
      ...drivers.attributes,
      'unique.network.ip-address': address,
    },
    meta: meta.effective,
    drivers: drivers.names,
    bridge: drivers.bridge,
    hostVolumes: [...(options.hostVolumes ?? [])],
    resources,
    reserved: { cpuMhz: 0, memoryMiB: 0, diskMiB: 0 },
    dynamicPorts: DYNAMIC_PORTS,
  });
  return { id, secret, drivers, meta, profileAt, factsAt: (address) => ({ ...profileAt(address), id }) };
}
