import { stopAllTasks } from '#apps/agent';
import { driverVariablesOf } from '../flags/drivers.js';
import { localSystem } from '../service/providers.js';
import type { Dev } from './context.js';
import { startDroverChild } from './drover-child.js';
import { apiUrl } from './flags.js';

/** Declared, not detected, so that a job places the same way on any machine. */
const NODE_SIZE = { cpu: 8_000, memory: 8_192, disk: 51_200 };

export const localNodeNames = (count: number): string[] => Array.from({ length: count }, (_, i) => `node-${i + 1}`);

export async function startLocalNodes(dev: Dev): Promise<void> {
  const start = (name: string): Promise<void> => {
    const flags = { name, address: apiUrl(dev.flags), 'data-dir': dev.directory.node(name), ...NODE_SIZE };
    return startDroverChild(dev, { name, command: 'agent', flags, variables: driverVariablesOf(dev.flags) });
  };
  await Promise.all(localNodeNames(dev.flags.nodes).map(start));
}

/** Ends the fleet's local members and their tasks, once the provisioner has stopped. Its next start brings them back. */
export async function suspendMembers({ directory }: Dev): Promise<void> {
  if (!directory.hasMembers()) return;
  const { suspendMachines } = await import('#apps/provisioner');
  await suspendMachines(directory.members, localSystem);
}

/** Ends the tasks of nodes whose agents are not running. One node's failure does not spare the others' tasks. */
export async function stopTasksOf({ directory }: Dev, names: readonly string[]): Promise<void> {
  const stops = names.map((name) => stopAllTasks(directory.node(name)));
  await Promise.allSettled(stops);
  await Promise.all(stops);
}
