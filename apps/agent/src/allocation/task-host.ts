import type { Logger } from 'pino';
import type { Question, Reply } from '#libs/client';
import type { AllocationContext, Standing } from '#libs/domain';
import type { Drivers } from '../drivers/index.js';
import type { AllocationStore } from '../store/allocation-store.js';
import type { StopCause } from '../store/records.js';
import type { Wakeup } from './wakeup.js';

/** What a task needs of its allocation. */
export interface TaskHost {
  readonly context: AllocationContext;
  /** The task itself and its siblings. */
  readonly tasks: readonly Standing[];
  readonly hasEverRun: boolean;
  readonly stopCause: StopCause | null;
  readonly skipsShutdownDelay: boolean;
  /** Whether the API has said, since the agent started, that the allocation is still this node's. */
  readonly confirmed: boolean;
  /** The previous copy's data is on its way. */
  readonly awaitsDisk: boolean;
  readonly store: AllocationStore;
  readonly wakeup: Wakeup;
  readonly logger: Logger;
  readonly drivers: Drivers;
  ask(question: Question, abort: AbortSignal): Promise<Reply>;
  /** Throws if its services cannot be used. */
  checkServices(): void;
  /** Takes in the addresses and template environments that the tasks now have. */
  defineServices(): void;
  /** What must end before any task may start, if anything. */
  obstacle(): string | undefined;
  /** Restarts the tasks that run, without using up their attempts. */
  restartRunning(reason: string): Promise<void>;
  /** Reports and stores what has changed. */
  refresh(): void;
  /** Resolves once what was last refreshed is on disk. */
  stored(): Promise<void>;
  /** Resolves once discovery has heard what was last refreshed, or cannot be told. */
  announced(): Promise<void>;
}
