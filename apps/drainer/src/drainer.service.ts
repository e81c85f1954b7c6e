import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import type { DrainStep } from '#libs/domain';
import type { Followed, RegionLog } from '#libs/log';
import { Pacer } from './pacer.js';

/** Timers run on a steady clock and deadlines on the writer's, which a takeover may move. */
const MAX_SLEEP_MS = 10_000;
const ACTOR = 'drainer';

/** Gives a `Pacer` its clock and its way to the writer. Two may run at once, since the writer checks each step. */
export class DrainerService {
  private readonly pacer: Pacer;
  private timer: NodeJS.Timeout | undefined;
  private scheduled: NodeJS.Immediate | undefined;
  private sending = false;
  private stopped = false;

  constructor(
    private readonly log: RegionLog,
    private readonly logger: Logger,
  ) {
    this.pacer = new Pacer(log.state);
  }

  onRecords(records: readonly Followed[]): void {
    for (const { applied } of records) if (applied) this.pacer.observe(applied.changes);
    if (this.pacer.wakeAtMs !== null) this.wake();
  }

  wake(): void {
    this.scheduled ??= setImmediate(() => {
      this.scheduled = undefined;
      this.run();
    });
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
    clearImmediate(this.scheduled);
  }

  private run(): void {
    if (this.stopped || this.sending) return;
    clearTimeout(this.timer);
    const steps = this.pacer.takeProposal({ nowMs: this.log.nowMs(), newId: randomUUID });
    const { wakeAtMs } = this.pacer;
    if (steps) void this.propose(steps);
    else if (wakeAtMs !== null)
      this.timer = setTimeout(() => this.run(), Math.min(Math.max(wakeAtMs - this.log.nowMs(), 1), MAX_SLEEP_MS));
  }

  private async propose(steps: DrainStep[]): Promise<void> {
    this.sending = true;
    try {
      const { result } = await this.log.send({ type: 'TakeDrainSteps', steps }, ACTOR);
      if (!result.ok) this.logger.warn({ reason: result.message }, 'The writer refused a proposal');
    } catch (err) {
      if (!this.stopped) this.logger.warn({ err }, 'A proposal got no answer');
    }
    this.sending = false;
    this.pacer.answered(this.log.nowMs());
    this.wake();
  }
}
