import type { Logger } from 'pino';
import type { Outbox } from '../link/outbox.js';
import type { Questions } from '../link/questions.js';
import type { LocalNode } from '../node/local-node.js';
import type { AllocationRunner } from './allocation-runner.js';

/** What the allocations of one node share. */
export interface Surroundings {
  readonly node: LocalNode;
  readonly outbox: Outbox;
  readonly questions: Questions;
  readonly logger: Logger;
  find(allocId: string): AllocationRunner | undefined;
  /** What must end before this allocation's tasks may start, if anything. */
  obstacleTo(runner: AllocationRunner): string | undefined;
  onEnded(runner: AllocationRunner): void;
}
