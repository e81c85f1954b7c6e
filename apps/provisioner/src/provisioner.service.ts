import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import type { Command, ProviderName, Result } from '#libs/domain';
import { messageOf } from '#libs/errors';
import type { RegionLog } from '#libs/log';
import { machineOrderOf, type Providers } from './provider.js';
import { STEP_MS, Steward, type ProviderPort, type StewardHost } from './steward.js';

/** A step looks at every member, so commits that come close together share one. */
const GATHER_MS = 25;
const ACTOR = 'provisioner';

/** Gives a `Steward` its clock, its providers and its way to the writer. */
export class ProvisionerService implements StewardHost {
  private readonly steward: Steward;
  private ticker: NodeJS.Timeout | undefined;
  private scheduled: NodeJS.Timeout | undefined;
  private stopped = false;

  constructor(
    private readonly log: RegionLog,
    private readonly providers: Providers,
    private readonly logger: Logger,
  ) {
    this.steward = new Steward(log.state, this);
  }

  start(): void {
    this.ticker = setInterval(() => this.wake(), STEP_MS);
    this.wake();
  }

  wake(): void {
    if (this.stopped) return;
    this.scheduled ??= setTimeout(() => {
      this.scheduled = undefined;
      this.steward.step();
    }, GATHER_MS);
  }

  /** Calls in flight go unreported. The next provisioner makes them again. */
  stop(): void {
    this.stopped = true;
    clearInterval(this.ticker);
    clearTimeout(this.scheduled);
  }

  nowMs(): number {
    return this.log.nowMs();
  }

  newId(): string {
    return randomUUID();
  }

  send(command: Command, done: (result: Result | null) => void): void {
    const { type } = command;
    const answered = this.log.send(command, ACTOR).then(({ result }) => {
      if (!result.ok) this.logger.warn({ command: type, reason: result.message }, 'The writer refused a command');
      return result;
    });
    this.settle(answered, { command: type }, 'A command got no answer', (_error, result) => done(result ?? null));
  }

  provider(name: ProviderName): ProviderPort | undefined {
    const provider = this.providers[name];
    if (!provider) return undefined;
    const change = (
      call: string,
      memberId: string,
      work: Promise<void>,
      done: (error: string | null) => void,
    ): void => {
      const about = { provider: name, call, memberId };
      this.logger.info(about, 'Asked a provider');
      this.settle(work, about, 'A provider failed', done);
    };
    return {
      lateMs: provider.lateMs,
      pollMs: provider.pollMs,
      create: (order, done) => change('create', order.memberId, provider.create(machineOrderOf(order)), done),
      delete: (memberId, done) => change('delete', memberId, provider.delete(memberId), done),
      list: (done) =>
        this.settle(provider.list(), { provider: name }, 'A listing failed', (error, ids) => done(error, ids ?? [])),
    };
  }

  private settle<T>(
    work: Promise<T>,
    about: object,
    complaint: string,
    done: (error: string | null, value?: T) => void,
  ): void {
    work.then(
      (value) => this.stopped || done(null, value),
      (error: unknown) => {
        if (this.stopped) return;
        const reason = messageOf(error);
        this.logger.warn({ ...about, reason }, complaint);
        done(reason);
      },
    );
  }
}
