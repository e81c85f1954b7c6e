import { randomInt } from 'node:crypto';
import { connect, type Socket } from 'node:net';
import kafkajs, { type Kafka } from 'kafkajs';
import { asError, LogUnavailable, RecordsLost } from '../errors.js';
import { mendIdleLoop } from './kafkajs-internals.js';

mendIdleLoop();

/** A broker that says nothing for this long is taken for dead. kafkajs's own retries never get past a paused one. */
const SILENCE_MS = 3_000;

export interface Client {
  connect(): Promise<void>;
}

/** One kafkajs client and its sockets, from its first request until its first fault. */
class Session {
  readonly kafka: Kafka;
  ended = false;
  private readonly sockets = new Set<Socket>();
  /** The requests in flight: the timer that gives up on each, and how to reject it. */
  private readonly watched = new Map<NodeJS.Timeout, (error: Error) => void>();

  constructor(brokers: readonly string[]) {
    const first = randomInt(brokers.length);
    this.kafka = new kafkajs.Kafka({
      clientId: 'drover',
      // So that a dead broker is not always the first one asked.
      brokers: [...brokers.slice(first), ...brokers.slice(0, first)],
      retry: { retries: 0 },
      connectionTimeout: SILENCE_MS,
      // kafkajs would wake ten times a second on every connection to enforce it.
      enforceRequestTimeout: false,
      logLevel: kafkajs.logLevel.NOTHING,
      socketFactory: ({ host, port, onConnect }) => this.adopt(connect({ host, port, noDelay: true }, onConnect)),
    });
  }

  /** Rejects once the brokers have been silent for `patienceMs`. A slow transfer is not silence. */
  watch<Result>(work: Promise<Result>, patienceMs: number): Promise<Result> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        // If it was this process that stalled, the answer is already waiting in a socket.
        const heard = this.bytesRead();
        setImmediate(() => {
          if (!this.watched.has(timer) || this.bytesRead() !== heard) return;
          this.end(new Error(`no answer in ${patienceMs / 1000} s`));
        });
      }, patienceMs);
      this.watched.set(timer, reject);
      void work.then(resolve, reject).finally(() => {
        clearTimeout(timer);
        this.watched.delete(timer);
      });
    });
  }

  end(reason: Error): void {
    this.ended = true;
    for (const [timer, reject] of this.watched) {
      clearTimeout(timer);
      reject(reason);
    }
    this.watched.clear();
    // With an error, so that kafkajs gives up its requests and timers.
    for (const socket of this.sockets) socket.destroy(reason);
  }

  private bytesRead(): number {
    return [...this.sockets].reduce((sum, socket) => sum + socket.bytesRead, 0);
  }

  private adopt(socket: Socket): Socket {
    if (this.ended) return socket.destroy(new Error('the connection was given up'));
    this.sockets.add(socket);
    const progress = (): void => this.watched.forEach((_, timer) => timer.refresh());
    socket.on('data', progress).on('drain', progress);
    // kafkajs would reconnect unseen, perhaps to a broker that has lost its data.
    socket.once('connect', () => socket.once('close', () => this.end(new Error('the connection was closed'))));
    return socket;
  }
}

/** A connection to Kafka that fails fast, and is made anew for the next request after any fault. */
export class Link<C extends Client> {
  private current: { session: Session; client: Promise<C> } | null = null;
  private closed = false;

  constructor(
    private readonly brokers: readonly string[],
    private readonly makeClient: (kafka: Kafka) => C,
  ) {}

  /** `holdMs` is how long the broker may rightly hold the request. Kafka's faults become `LogUnavailable`. */
  async use<Result>(work: (client: C) => Promise<Result>, holdMs = 0): Promise<Result> {
    if (this.closed) throw new LogUnavailable('The log is closed.');
    if (!this.current || this.current.session.ended) {
      const session = new Session(this.brokers);
      this.current = { session, client: this.dial(session) };
    }
    const { session, client } = this.current;
    try {
      return await session.watch(client.then(work), SILENCE_MS + holdMs);
    } catch (thrown) {
      const error = asError(thrown);
      session.end(error);
      if (error instanceof RecordsLost) throw error;
      throw new LogUnavailable(`Kafka at ${this.brokers.join(',')}: ${describe(error)}.`, { cause: error });
    }
  }

  close(): void {
    this.closed = true;
    this.current?.session.end(new Error('the log is closed'));
  }

  private async dial(session: Session): Promise<C> {
    const client = this.makeClient(session.kafka);
    // kafkajs moves on to the next broker after each failure.
    for (let left = this.brokers.length - 1; ; left--) {
      try {
        await client.connect();
        return client;
      } catch (error) {
        if (left === 0 || session.ended) throw error;
      }
    }
  }
}

function describe(error: Error): string {
  const parts = 'errors' in error && Array.isArray(error.errors) ? error.errors.map(asError) : [];
  return [...new Set([error, ...parts].map(({ message }) => message.replace(/\.$/, '')))].join(': ');
}

/** Whether `error` was caused by the kafkajs error of this name, or by Kafka's error of this type. */
export function isCausedBy(error: unknown, nameOrType: string): boolean {
  if (typeof error !== 'object' || error === null) return false;
  if (Reflect.get(error, 'name') === nameOrType || Reflect.get(error, 'type') === nameOrType) return true;
  return isCausedBy(Reflect.get(error, 'cause'), nameOrType);
}
