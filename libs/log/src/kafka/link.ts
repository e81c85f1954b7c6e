import type { Kafka } from 'kafkajs';
import { asError, LogUnavailable, RecordsLost } from '../errors.js';
import { pause } from '../waiting.js';
import type { KafkaAccess } from './options.js';
import { Session, SILENCE_MS } from './session.js';

/** The broker that led to a fault starts the next race this late. It may be cut off, and name a leader of the past. */
const HANDICAP_MS = 100;

export interface Client {
  connect(): Promise<void>;
  /** How much longer the broker has said that it will ignore this client, for a quota. */
  readonly throttledMs?: number;
}

interface Connected<C> {
  readonly session: Session;
  readonly client: C;
}

/** A connection to Kafka that fails fast, and is made anew for the next request after any fault. */
export class Link<C extends Client> {
  /** One for each broker. Only the one that answered first stays usable. */
  private sessions: readonly Session[] = [];
  private connected: Promise<Connected<C>> | null = null;
  private lastWinner: string | undefined;
  private closed = false;

  constructor(
    private readonly access: KafkaAccess,
    private readonly makeClient: (kafka: Kafka) => C,
  ) {}

  /** `holdMs` is how long the broker may rightly hold the request. Kafka's faults become `LogUnavailable`. */
  async use<Result>(work: (client: C) => Promise<Result>, holdMs = 0): Promise<Result> {
    if (this.closed) throw new LogUnavailable('The log is closed.');
    if (!this.connected || !this.sessions.some((session) => session.usable)) this.connected = this.dial();
    try {
      const { session, client } = await this.connected;
      return await attempt(session, work(client), SILENCE_MS + holdMs + (client.throttledMs ?? 0));
    } catch (error) {
      if (error instanceof RecordsLost) throw error;
      throw new LogUnavailable(`Kafka at ${this.access.brokers.join(',')}: ${describe(asError(error))}.`, {
        cause: error,
      });
    }
  }

  close(): void {
    this.closed = true;
    for (const session of this.sessions) session.end(new Error('the log is closed'));
  }

  /** Asks every broker at once, so that a paused one delays nothing. */
  private async dial(): Promise<Connected<C>> {
    const rivals = (this.sessions = this.access.brokers.map((broker) => new Session(broker, this.access.security)));
    const first = await Promise.any(
      rivals.map(async (session, at) => {
        if (rivals.length > 1 && this.access.brokers[at] === this.lastWinner) await pause(HANDICAP_MS);
        const client = this.makeClient(session.kafka);
        await attempt(session, client.connect(), SILENCE_MS);
        return { session, client };
      }),
    );
    for (const rival of rivals) if (rival !== first.session) rival.end(new Error('another broker answered first'));
    this.lastWinner = this.access.brokers[rivals.indexOf(first.session)];
    return first;
  }
}

function attempt<Result>(session: Session, work: Promise<Result>, patienceMs: number): Promise<Result> {
  return session.watch(work, patienceMs).catch((error: unknown) => {
    session.end(asError(error));
    throw error;
  });
}

function partsOf(error: object): Error[] {
  return 'errors' in error && Array.isArray(error.errors) ? error.errors.map(asError) : [];
}

function describe(error: Error): string {
  const parts = partsOf(error);
  return parts.length === 0 ? error.message.replace(/\.$/, '') : [...new Set(parts.map(describe))].join('; ');
}

/** Whether `error` was caused by an error of this name, or by Kafka's error of this type. */
export function isCausedBy(error: unknown, nameOrType: string): boolean {
  if (typeof error !== 'object' || error === null) return false;
  if (Reflect.get(error, 'name') === nameOrType || Reflect.get(error, 'type') === nameOrType) return true;
  return [Reflect.get(error, 'cause'), ...partsOf(error)].some((cause) => isCausedBy(cause, nameOrType));
}
