import { z } from 'zod';
import type { ProviderName } from '#libs/domain';
import type { Order, ProviderPort } from './steward.js';

/** Leaves room for the member's part, within the 128 characters of a node's name. */
const MAX_POOL_CHARS_IN_NAME = 119;

/** Safe as a file's name and as a script's argument. */
export const MACHINE_ID = /^[a-z\d][\w.:-]{0,127}$/i;

/** The machine to make, in the words of the HTTP API, since operators' scripts read it. */
export const machineOrderSchema = z.object({
  ID: z.string(),
  Name: z.string(),
  Pool: z.string(),
  NodePool: z.string(),
  Datacenter: z.string(),
  Resources: z.object({ CPU: z.number(), MemoryMB: z.number(), DiskMB: z.number() }),
  JoinAddresses: z.array(z.string()),
});
export type MachineOrder = z.infer<typeof machineOrderSchema>;

/** Every call ends in bounded time. `create` and `delete` are idempotent on the member's id. */
export interface Provider extends Pick<ProviderPort, 'lateMs' | 'pollMs'> {
  create(order: MachineOrder): Promise<void>;
  delete(memberId: string): Promise<void>;
  list(): Promise<string[]>;
}

export type Providers = Readonly<Partial<Record<ProviderName, Provider>>>;

export function machineOrderOf({ memberId, pool, joins, datacenter, resources, joinAddresses }: Order): MachineOrder {
  return {
    ID: memberId,
    Name: `${pool.slice(0, MAX_POOL_CHARS_IN_NAME)}-${memberId.slice(0, 8)}`,
    Pool: pool,
    NodePool: joins,
    Datacenter: datacenter,
    Resources: { CPU: resources.cpuMhz, MemoryMB: resources.memoryMiB, DiskMB: resources.diskMiB },
    JoinAddresses: [...joinAddresses],
  };
}

/** The spec's addresses come first, and the provisioner's own after them. */
export function withAddresses(order: MachineOrder, defaults: readonly string[]): MachineOrder {
  return { ...order, JoinAddresses: [...new Set([...order.JoinAddresses, ...defaults])] };
}

/** Our own `DROVER_*` settings are not meant for an agent, nor for a script that may start one. */
export function inheritedEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('DROVER_')));
}
