import { randomBytes } from 'node:crypto';
import { inboxPositionOf, type Place, type State } from '#libs/domain';
import { LogUnavailable } from '#libs/log';
import type { Clerk } from './clerk.js';
import type { Identity } from './cloud-event.js';
import type { Order } from './message-types.js';

/**
 * Sends commands without waiting for one before the next. Each names the one that it follows, and the writer takes it
 * only then, so neither a lost request nor a second reader can change their order.
 */
export class Chain {
  private readonly name = randomBytes(6).toString('base64url');
  private length = 0;
  private mark: string | null;
  /** By the message's key. Each resolves with what went wrong, if anything. */
  private readonly inFlight = new Map<string, Promise<string | null>>();

  constructor(
    private readonly clerk: Clerk,
    private readonly state: State,
  ) {
    this.mark = inboxPositionOf(state)?.mark ?? null;
  }

  carries({ key }: Identity): boolean {
    return this.inFlight.has(key);
  }

  send(identity: Identity, order: Order, place: Omit<Place, 'mark'>): void {
    const after = this.mark;
    const mark = (this.mark = `${this.name}.${++this.length}`);
    const sent = this.clerk.send(identity, order, { after, place: { ...place, mark } });
    this.inFlight.set(
      identity.key,
      sent.then(() => null, String),
    );
  }

  /** Resolves once all that was sent is in the log. After a rejection the chain is of no more use. */
  readonly settle = async (): Promise<void> => {
    if (this.inFlight.size === 0) return;
    const faults = await Promise.all(this.inFlight.values());
    this.inFlight.clear();
    if (inboxPositionOf(this.state)?.mark === this.mark) return;
    throw new LogUnavailable(faults.find((fault) => fault !== null) ?? 'The writer got messages out of turn.');
  };
}
