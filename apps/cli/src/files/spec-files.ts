// The files other than jobs that commands apply. The API checks the values.
import { asBool, asDurationNs, asItems, asString, toJson, type Json, type JsonObject, type Value } from '#libs/jobspec';
import { readForm, type Form } from './form.js';

const strings = (value: Value): Json => asItems(value).map(asString);
const nanoseconds = (value: Value): Json => Number(asDurationNs(asString(value)));

const MANAGED_POOL: Form = {
  attributes: {
    replicas: ['Replicas', toJson],
    provider: ['Provider', asString],
    joins: ['Joins', asString],
    datacenter: ['Datacenter', asString],
    join_addresses: ['JoinAddresses', strings],
    drain_deadline: ['DrainDeadline', nanoseconds],
  },
  blocks: {
    resources: [
      'Resources',
      { attributes: { cpu: ['CPU', toJson], memory: ['MemoryMB', toJson], disk: ['DiskMB', toJson] } },
    ],
    reserved: [
      'Reserved',
      {
        attributes: {
          cpu_percent: ['CPUPercent', toJson],
          memory_percent: ['MemoryPercent', toJson],
          disk_percent: ['DiskPercent', toJson],
        },
      },
    ],
  },
};

const FLEET: Form = {
  ...MANAGED_POOL,
  attributes: { ...MANAGED_POOL.attributes, min_agent_version: ['MinAgentVersion', asString] },
  lists: { node_pool: ['NodePools', MANAGED_POOL] },
};

const POOL: Form = {
  attributes: { description: ['Description', asString] },
  maps: { meta: 'Meta' },
  blocks: {
    scheduler_config: [
      'SchedulerConfiguration',
      {
        attributes: {
          scheduler_algorithm: ['SchedulerAlgorithm', asString],
          memory_oversubscription_enabled: ['MemoryOversubscriptionEnabled', asBool],
        },
      },
    ],
  },
};

const NAMESPACE: Form = {
  attributes: { name: ['Name', asString], description: ['Description', asString] },
  maps: { meta: 'Meta' },
  blocks: {
    node_pool_config: [
      'NodePoolConfiguration',
      { attributes: { default: ['Default', asString], allowed: ['Allowed', strings], denied: ['Denied', strings] } },
    ],
  },
};

const VARIABLE: Form = {
  attributes: { path: ['Path', asString], namespace: ['Namespace', asString] },
  maps: { items: 'Items' },
};

export const readFleetFile = (path: string): Promise<JsonObject> => readForm(path, 'a fleet spec', FLEET);
export const readNamespaceFile = (path: string): Promise<JsonObject> => readForm(path, 'a namespace', NAMESPACE);
export const readVariableFile = (path: string): Promise<JsonObject> => readForm(path, 'a variable', VARIABLE);

export function readPoolFile(path: string): Promise<JsonObject> {
  return readForm(path, 'a pool file', { lists: { node_pool: ['Pools', POOL] } }, ({ Pools }) => {
    const pools = Pools as readonly JsonObject[];
    if (pools[0] && pools.length === 1) return pools[0];
    throw new Error(`A pool file holds one node_pool block, not ${pools.length}.`);
  });
}
