import { encodeSignal, formatLevelOf, type Signal, type State } from '#libs/domain';
import type { Topics } from '../topics/topics.js';
import { deferred, type Deferred } from '../waiting.js';

/** Longer than an API or a writer goes between heartbeats. */
const MAX_LINGER_MS = 1_100;

interface Waiting {
  readonly signals: Signal[];
  readonly sent: Deferred<void>;
  readonly timer: NodeJS.Timeout;
}

/** Sends a process's signals. Each send wakes the broker and every listener, and is most of what an idle cluster costs. */
export class Signaller {
  private waiting: Waiting | null = null;

  constructor(
    private readonly topics: Topics,
    private readonly state: State,
  ) {}

  send(signal: Signal): Promise<void> {
    const sent = this.sendSoon(signal);
    this.flush();
    return sent;
  }

  /** With the next one that is sent, or in about a second. */
  sendSoon(signal: Signal): Promise<void> {
    this.waiting ??= { signals: [], sent: deferred(), timer: setTimeout(() => this.flush(), MAX_LINGER_MS).unref() };
    this.waiting.signals.push(signal);
    return this.waiting.sent.promise;
  }

  private flush(): void {
    if (!this.waiting) return;
    const { signals, sent, timer } = this.waiting;
    this.waiting = null;
    clearTimeout(timer);
    this.append(signals).then(sent.resolve, sent.reject);
  }

  private async append(signals: readonly Signal[]): Promise<void> {
    const level = formatLevelOf(this.state);
    await this.topics.append(
      'signals',
      signals.map((signal) => encodeSignal(signal, level)),
    );
  }
}
