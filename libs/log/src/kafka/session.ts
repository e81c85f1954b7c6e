import type { Socket } from 'node:net';
import kafkajs, { type Kafka } from 'kafkajs';
import { mendIdleLoop } from './kafkajs-internals.js';
import { dial, type KafkaSecurity } from './security.js';

mendIdleLoop();

/** A broker that says nothing for this long is taken for dead. kafkajs's own retries never get past a paused one. */
export const SILENCE_MS = 3_000;

/** One kafkajs client and its sockets, from its first request until its first fault. */
export class Session {
  readonly kafka: Kafka;
  /** False once it may take no new request. */
  usable = true;
  private readonly sockets = new Set<Socket>();
  /** The requests in flight: the timer that gives up on each, and how to reject it. */
  private readonly watched = new Map<NodeJS.Timeout, (error: Error) => void>();

  constructor(seedBroker: string, security: KafkaSecurity = {}) {
    this.kafka = new kafkajs.Kafka({
      clientId: 'drover',
      brokers: [seedBroker],
      sasl: security.sasl,
      retry: { retries: 0 },
      connectionTimeout: SILENCE_MS,
      // kafkajs would wake ten times a second on every connection to enforce it.
      enforceRequestTimeout: false,
      logLevel: kafkajs.logLevel.NOTHING,
      socketFactory: (target) => this.adopt(dial(security, target, (fault) => this.end(fault))),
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
        if (!this.usable) this.retire();
      });
    });
  }

  end(reason: Error): void {
    this.usable = false;
    for (const [timer, reject] of this.watched) {
      clearTimeout(timer);
      reject(reason);
    }
    this.watched.clear();
    // With an error, so that kafkajs gives up its requests and timers.
    for (const socket of this.sockets) socket.destroy(reason);
  }

  /** Lets the requests in flight finish: brokers close idle sockets, which need not be the ones that are in use. */
  private retire(): void {
    this.usable = false;
    if (this.watched.size === 0) this.end(new Error('the connection was closed'));
  }

  private bytesRead(): number {
    return [...this.sockets].reduce((sum, socket) => sum + socket.bytesRead, 0);
  }

  private adopt(socket: Socket): Socket {
    // kafkajs would reconnect unseen, perhaps to a broker that has lost its data.
    if (!this.usable) return socket.destroy(new Error('the connection was closed'));
    this.sockets.add(socket);
    const progress = (): void => this.watched.forEach((_, timer) => timer.refresh());
    const retire = (): void => this.retire();
    return socket.on('data', progress).on('drain', progress).on('end', retire).on('close', retire);
  }
}
