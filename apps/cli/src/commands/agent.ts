import { hostname } from 'node:os';
import type { Command } from 'commander';
import { agentTokenOf, tokenFileFlag } from '../flags/acl.js';
import { driverFlags, driverOptionsOf, type DriverFlags } from '../flags/drivers.js';
import { Flag, withFlags } from '../flags/flag.js';
import { healthPortFlag, processFlags } from '../flags/shared.js';
import { shutdownDrainOf, shutdownFlags, type ShutdownFlags } from '../flags/shutdown.js';
import { clientTlsFlags, clientTlsOf, plainDespite, type ClientTlsFlags } from '../flags/tls.js';
import { amount, apiAddresses, directory, host, keyValue, label, matching } from '../flags/values.js';
import { version } from '../installation.js';
import { agentService } from '../service/agent-service.js';
import { reloadOnHangUp } from '../service/reload.js';
import { runService, type ServiceFlags } from '../service/run-service.js';

interface AgentFlags extends ServiceFlags, ClientTlsFlags, DriverFlags, ShutdownFlags {
  readonly address: string[];
  readonly dataDir: string;
  readonly tokenFile?: string;
  readonly name?: string;
  readonly nodePool: string;
  readonly datacenter: string;
  readonly nodeClass?: string;
  readonly memberId?: string;
  readonly meta?: [string, string][];
  readonly advertise?: string;
  readonly cpu?: number;
  readonly memory?: number;
  readonly disk?: number;
}

const poolName = matching(
  /^(?!all$)[\w-]{1,128}$/,
  '1 to 128 letters, digits, - or _, and not the built-in pool "all"',
);
const datacenterName = matching(/^[^\s*]{1,128}$/, '1 to 128 characters without spaces or *');

function runAgent(flags: AgentFlags): Promise<void> {
  const tls = clientTlsOf(flags, flags.address);
  return runService('agent', flags, async (lifetime, logger) => {
    reloadOnHangUp(lifetime, tls, logger);
    for (const address of plainDespite(flags, flags.address)) {
      logger.warn({ address }, 'This address is not https://, so the certificates are not used for it');
    }
    const { startAgent } = await import('#apps/agent');
    const agent = await startAgent({
      addresses: flags.address,
      tls,
      dataDir: flags.dataDir,
      token: agentTokenOf(flags.tokenFile),
      name: flags.name ?? hostname(),
      nodePool: flags.nodePool,
      datacenter: flags.datacenter,
      nodeClass: flags.nodeClass,
      memberId: flags.memberId,
      meta: Object.fromEntries(flags.meta ?? []),
      advertiseAddress: flags.advertise,
      cpuMhz: flags.cpu,
      memoryMiB: flags.memory,
      diskMiB: flags.disk,
      ...driverOptionsOf(flags),
      version,
      logger,
    });
    lifetime.keep(agent);
    return agentService(agent, shutdownDrainOf(flags));
  });
}

export function addAgentCommand(program: Command): void {
  withFlags(program.command('agent').description('run tasks on this machine; they outlive the agent'), [
    new Flag('--address <url>', 'the API; repeat it to name several', apiAddresses, {
      required: true,
      repeatable: true,
    }),
    new Flag('--data-dir <directory>', "the node's identity, tasks and logs", directory, { required: true }),
    new Flag('--name <name>', "the node's name; the host name unless given", label),
    new Flag('--node-pool <pool>', 'the pool to join, which is created if need be', poolName, { fallback: 'default' }),
    new Flag('--datacenter <name>', "the node's datacenter", datacenterName, { fallback: 'dc1' }),
    new Flag('--node-class <class>', "the node's class, for constraints", label),
    new Flag('--member-id <id>', 'the member of a managed pool that this machine was made as', label),
    new Flag('--meta <key=value>', 'metadata for constraints; repeat it for more', keyValue, { repeatable: true }),
    new Flag('--advertise <address>', "tasks' address; unless given, the one that reaches the API", host),
    new Flag('--cpu <MHz>', 'CPU to offer instead of what is detected', amount),
    new Flag('--memory <MB>', 'memory to offer instead of what is detected', amount),
    new Flag('--disk <MB>', 'disk to offer instead of what is detected', amount),
    tokenFileFlag,
    ...clientTlsFlags,
    ...driverFlags,
    ...shutdownFlags,
    healthPortFlag,
    ...processFlags,
  ]).action(runAgent);
}
