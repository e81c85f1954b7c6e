import type { Command } from 'commander';
import type { DevFlags } from '../dev/flags.js';
import { aclFlags } from '../flags/acl.js';
import { driverFlags, driverOptionsOf } from '../flags/drivers.js';
import { Flag, withFlags } from '../flags/flag.js';
import { listenerFlags, listenerOf } from '../flags/listener.js';
import { federationOf, regionFlags } from '../flags/region.js';
import { scriptFlags, scriptsOf } from '../flags/scripts.js';
import { portFlag, processFlags, writerFlags } from '../flags/shared.js';
import { directory, integer, port } from '../flags/values.js';
import { variablesKeyFileFlag } from '../flags/variables-key.js';
import { compileForBursts } from '../service/compiler.js';
import { Lifetime } from '../service/lifetime.js';

/** Each node is a Node process, so a slip of the finger must not exhaust the machine. */
const MAX_LOCAL_NODES = 64;

export function addDevCommand(program: Command): void {
  withFlags(program.command('dev').description('run a whole cluster on this machine'), [
    new Flag('--data-dir <directory>', 'where everything is kept', directory, { fallback: '.drover' }),
    portFlag,
    new Flag('--nodes <count>', 'how many local nodes to run', integer(0, MAX_LOCAL_NODES), { fallback: '3' }),
    new Flag('--kafka', 'run a real Kafka broker and Postgres, and each service as a process'),
    new Flag('--kafka-port <port>', "the broker's port; a free one unless given", port),
    new Flag('--example', 'run the example job, on the first start only'),
    new Flag('--stop-leftovers', 'end what an earlier dev left running, tasks included, and exit'),
    ...aclFlags,
    ...listenerFlags,
    variablesKeyFileFlag,
    ...driverFlags,
    ...regionFlags,
    ...scriptFlags,
    ...writerFlags,
    ...processFlags,
  ]).action(async (flags: DevFlags) => {
    if (flags.kafkaPort !== undefined && !flags.kafka) throw new Error('--kafka-port needs --kafka.');
    if (flags.kafkaPort === flags.port) throw new Error('--kafka-port and --port must differ.');
    // These refuse flags that do not go together, before anything is written.
    federationOf(flags);
    scriptsOf(flags);
    driverOptionsOf(flags);
    const listener = listenerOf(flags);
    compileForBursts();
    const lifetime = Lifetime.ofProcess();
    const { runDev } = await import('../dev/run-dev.js');
    await runDev(flags, listener, lifetime);
  });
}
