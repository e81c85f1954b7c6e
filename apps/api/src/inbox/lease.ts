import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { decodeSignal, type Signal } from '#libs/domain';
import { pause, type RegionLog } from '#libs/log';

const TICK_MS = 500;
/** Silence is counted in ticks, so that a pause of this process is not taken for the holder's. */
const SILENT_TICKS = 6;
/** A new instance has only to hear whether there is a holder at all, which says so about once a second. */
const FIRST_SILENT_TICKS = 4;

type Claim = Pick<Extract<Signal, { type: 'InboxClaimed' }>, 'reader' | 'term'>;

function outranks(claim: Claim, other: Claim): boolean {
  return claim.term === other.term ? claim.reader > other.reader : claim.term > other.term;
}

/**
 * Elects one API instance to read the inbox: the one with the highest claim on the `signals` topic, for as long as it
 * repeats it. This only keeps receipts from being published twice. That a message acts once rests on the writer.
 */
export class Lease {
  private readonly reader = randomUUID();
  private best: Claim = { reader: '', term: 0 };
  private silentTicks = SILENT_TICKS - FIRST_SILENT_TICKS;
  private holding: AbortController | null = null;

  constructor(
    private readonly log: RegionLog,
    private readonly logger: Logger,
    /** The signal aborts when the lease is lost. */
    private readonly onHeld: (held: AbortSignal) => void,
  ) {}

  async run(stopped: AbortSignal): Promise<void> {
    stopped.addEventListener('abort', () => this.release());
    while (!stopped.aborted) {
      let ticker: NodeJS.Timeout | undefined;
      try {
        const signals = await this.log.topics.follow('signals', 'end', stopped);
        ticker = this.tickEvery();
        for await (const { values } of signals) {
          for (const signal of values.map(decodeSignal)) if (signal.type === 'InboxClaimed') this.hear(signal);
        }
      } catch (error) {
        this.logger.warn({ reason: String(error) }, 'Cannot hear which API reads the inbox');
      }
      clearInterval(ticker);
      this.release();
      await pause(TICK_MS, stopped);
    }
  }

  private tickEvery(): NodeJS.Timeout {
    let sending = false;
    return setInterval(() => {
      const { reader, best } = this;
      const isOwn = best.reader === reader;
      if ((!isOwn && ++this.silentTicks < SILENT_TICKS) || sending) return;
      sending = true;
      const claim: Signal = { type: 'InboxClaimed', reader, term: isOwn ? best.term : best.term + 1 };
      void (this.holding ? this.log.signalSoon(claim) : this.log.signal(claim))
        .catch((error: unknown) => this.logger.debug({ reason: String(error) }, 'Could not claim the inbox'))
        .finally(() => (sending = false));
    }, TICK_MS);
  }

  private hear(claim: Claim): void {
    if (outranks(this.best, claim)) return;
    // Only a claim that has stood for a tick counts, so of two that start together one never reads.
    const hasStood = this.best.reader === claim.reader;
    this.best = claim;
    this.silentTicks = 0;
    if (claim.reader !== this.reader) this.release();
    else if (hasStood && !this.holding) this.onHeld((this.holding = new AbortController()).signal);
  }

  private release(): void {
    this.holding?.abort();
    this.holding = null;
  }
}
