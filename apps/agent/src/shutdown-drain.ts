import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Question } from '#libs/client';
import type { DrainSpec } from '#libs/domain';
import type { Questions } from './link/questions.js';

/** Outlasts a takeover and a redial. Without a control plane, a shutdown is not held up for the whole deadline. */
const START_PATIENCE_MS = 30_000;
/** After the deadline, for tasks to be killed and their ends reported. */
const AFTER_DEADLINE_MS = 60_000;
const RETRY_MS = 1000;

/** Drains this node before its agent stops, and undoes that when it starts. The log remembers whose drain it was. */
export class ShutdownDrain {
  private readonly running = new AbortController();

  constructor(
    private readonly questions: Questions,
    private readonly logger: Logger,
  ) {}

  /** Also without the option, which may have been taken away since the drain. */
  undoEarlier(): void {
    void this.insist({ method: 'returnFromShutdown' }, this.running.signal);
  }

  /** Resolves when the drain has ended, or it has given up and said so. */
  async drain(spec: DrainSpec): Promise<void> {
    this.stop();
    if (!(await this.insist({ method: 'drainForShutdown', spec }, AbortSignal.timeout(START_PATIENCE_MS)))) {
      return this.logger.error('Could not start the drain; stopping with the tasks still running');
    }
    this.logger.info(spec, 'Draining this node before stopping');
    const ended = await this.insist({ method: 'awaitDrain' }, AbortSignal.timeout(spec.deadlineMs + AFTER_DEADLINE_MS));
    if (ended) this.logger.info('The drain has ended');
    else this.logger.error('The drain has outlasted its deadline; stopping with what is left still running');
  }

  stop(): void {
    this.running.abort();
  }

  /** Asks until it is settled, and is false if `signal` aborts first. */
  private async insist(question: Question, signal: AbortSignal): Promise<boolean> {
    while (!signal.aborted) {
      const reply = await this.questions.askForNode(question, signal);
      if (reply.kind !== 'refused') return true;
      if (!signal.aborted) this.logger.warn({ asked: question.method, reason: reply.message }, 'Asking the API again');
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
    return false;
  }
}
