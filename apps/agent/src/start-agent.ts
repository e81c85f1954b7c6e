import { timeOfDayMs } from '#libs/clock';
import type { DrainSpec } from '#libs/domain';
import { Allocations } from './allocation/allocations.js';
import type { Drivers } from './drivers/index.js';
import { Link, socketUrl } from './link/link.js';
import { Outbox } from './link/outbox.js';
import { Questions } from './link/questions.js';
import { loadLocalNode } from './node/local-node.js';
import type { AgentOptions } from './options.js';
import { ShutdownDrain } from './shutdown-drain.js';
import { Store } from './store/store.js';

export interface RunningAgent {
  /** Leaves the tasks running, for the next agent on this data directory to adopt. */
  stop(): Promise<void>;
  /** Resolves if the API refuses this node for good. Its tasks are left running. */
  readonly failed: Promise<Error>;
  /** Drains this node, ahead of a stop. Resolves when that has ended, or cannot be waited for. */
  drain(spec: DrainSpec): Promise<void>;
  status(): { isRegistered: boolean; liveAllocations: number };
}

/** Resolves once the store is open and its tasks are adopted, without waiting for the API. */
export async function startAgent(options: AgentOptions): Promise<RunningAgent> {
  const { logger } = options;
  if (options.addresses.map(socketUrl).length === 0) throw new Error('An agent needs the address of the API');
  const store = await Store.open(options.dataDir);
  let allocations: Allocations | undefined;
  let drivers: Drivers | undefined;
  const close = async (): Promise<void> => {
    await allocations?.close();
    await drivers?.close();
    await store.close();
  };
  try {
    const node = await loadLocalNode(store, options);
    ({ drivers } = node);
    const seen = (await store.mark.read())?.mark ?? null;
    const outbox = new Outbox();
    const questions = new Questions();
    allocations = new Allocations(store, { node, outbox, questions, logger });
    await allocations.adopt();
    drivers.watch(() => allocations?.liveIds() ?? []);
    allocations.setOutOfReachSince((await store.lastContactMs()) ?? timeOfDayMs());
    logger.info({ nodeId: node.id, allocations: allocations.ids().length }, 'The agent has started');

    const link = new Link({ node, allocations, outbox, questions, store, seen }, options);
    const shutdown = new ShutdownDrain(questions, logger);
    shutdown.undoEarlier();
    let stopped: Promise<void> | undefined;
    return {
      failed: link.failed,
      stop(): Promise<void> {
        shutdown.stop();
        return (stopped ??= link.stop().then(close));
      },
      async drain(spec): Promise<void> {
        await Promise.race([shutdown.drain(spec), link.failed]);
      },
      status: () => ({ isRegistered: link.isRegistered, liveAllocations: allocations?.liveIds().length ?? 0 }),
    };
  } catch (error) {
    await close();
    throw error;
  }
}
