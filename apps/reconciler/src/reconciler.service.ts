import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { timeOfDayMs } from '#libs/clock';
import type { Current, Request, Signal } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import type { Host, Settings } from './host.js';
import { Member, TICK_MS } from './member.js';

/** Deciding yields this often, so that appends, heartbeats and, when embedded, the API keep moving. */
const WORK_SLICE_MS = 10;
/** How long a clean stop waits for decided commits to reach the log. */
const HAND_OVER_MS = 2000;
const HAND_OVER_POLL_MS = 10;

/** Gives a `Member` its clocks and its topics. */
export class ReconcilerService {
  private member: Member | undefined;
  private ticker: NodeJS.Timeout | undefined;
  private scheduled: NodeJS.Immediate | undefined;
  private stopSnapshots: (() => void) | undefined;
  private signalling = false;
  private appendsFail = false;

  constructor(
    private readonly log: RegionLog,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {}

  /** Call once the subscriptions are live, so that a new writer misses no request that its takeover prompts. */
  start(): void {
    const host: Host = {
      wallMs: timeOfDayMs,
      steadyMs: () => performance.now(),
      newId: randomUUID,
      onDecoded: (text, record, changes) => this.log.expect(text, { record, changes }),
      onFault: (subject, err) => this.logger.error({ subject, err }, 'A decision failed, and changed nothing'),
    };
    this.member = new Member(this.log.state, this.settings, host);
    // The writer decides on a state of its own, and reads its commits back only to let go of them.
    this.log.allowLeisure(() => this.member?.leads ?? false);
    this.ticker = setInterval(() => this.tick(), TICK_MS);
    this.run();
  }

  onRequests(requests: readonly Current<Request>[]): void {
    for (const request of requests) this.member?.onRequest(request);
    this.run();
  }

  onSignals(signals: readonly Signal[]): void {
    for (const signal of signals) this.member?.onSignal(signal);
    this.run();
  }

  onRecords(): void {
    this.member?.observe();
    this.followRole();
    this.run();
  }

  async stop(): Promise<void> {
    const deadlineMs = performance.now() + HAND_OVER_MS;
    while (this.member?.leads && !this.member.isIdle && performance.now() < deadlineMs) await sleep(HAND_OVER_POLL_MS);
    const farewell = this.member?.resign();
    this.followRole();
    this.member = undefined;
    clearInterval(this.ticker);
    clearImmediate(this.scheduled);
    if (!farewell) return;
    const sent = this.log.signal(farewell).catch((err: unknown) => this.logger.debug({ err }, 'Could not say goodbye'));
    await Promise.race([sent, sleep(HAND_OVER_MS, undefined, { ref: false })]);
  }

  private tick(): void {
    this.member?.tick();
    const heartbeat = this.signalling ? null : this.member?.takeSignal();
    if (heartbeat) void this.beat(heartbeat);
    this.run();
  }

  private run(): void {
    const { member } = this;
    if (!member || this.scheduled) return;
    const untilMs = performance.now() + WORK_SLICE_MS;
    let more = member.work();
    while (more && !member.hasUrgentBatch && performance.now() < untilMs) more = member.work();
    const batch = member.takeBatch();
    if (batch) void this.append(member, batch);
    if (!more) return;
    this.scheduled = setImmediate(() => {
      this.scheduled = undefined;
      this.run();
    });
  }

  private async append(member: Member, batch: readonly string[]): Promise<void> {
    try {
      await this.log.topics.append('events', batch);
      if (this.appendsFail) this.logger.info('Appending to the log works again');
      this.appendsFail = false;
    } catch (err) {
      if (!this.appendsFail) this.logger.warn({ err }, 'Cannot append to the log; trying again');
      this.appendsFail = true;
    }
    member.appended(!this.appendsFail);
    this.run();
  }

  private async beat(heartbeat: Signal): Promise<void> {
    this.signalling = true;
    await this.log.signal(heartbeat).catch((err: unknown) => this.logger.debug({ err }, 'A heartbeat was lost'));
    this.signalling = false;
  }

  private followRole(): void {
    const leads = this.member?.leads ?? false;
    if (leads === (this.stopSnapshots !== undefined)) return;
    this.stopSnapshots?.();
    this.stopSnapshots = leads ? this.log.takeSnapshots() : undefined;
    const { epoch, index } = this.log.state.position;
    this.logger.info({ epoch, index }, leads ? 'Became the writer' : 'No longer the writer');
  }
}
