import type { Logger } from 'pino';
import { refuseCall, type Outcome } from '#libs/client';
import { Channel, type RelayLog } from './channel.js';
import { timeoutMsOf, type Errand } from './errand.js';
import type { Letter, Post } from './messages.js';

/** How often a node with open calls is sought again, which also shows that its instance lives. */
const TICK_MS = 500;
/** Ticks without a word, after which a node is given up. An agent that has lost its instance redials well within them. */
const MAX_SILENT_TICKS = 10;
/** Beyond the time that the other instance gives its node. */
const TRANSIT_MS = 10_000;
/** Each may hold a chunk of a file. */
const MAX_RELAYED_CALLS = 4096;

const LOST = refuseCall('unavailable', "The node's API instance was lost before it answered; the node may still act");

/** This instance's own connections. */
export interface RelayHost {
  holds(nodeId: string): boolean;
  /** Undefined unless it holds the node. */
  call(errand: Errand): Promise<Outcome> | undefined;
}

interface OpenCall {
  readonly id: number;
  readonly errand: Errand;
  /** Null until a holder is known. */
  sentTo: string | null;
  readonly settle: (outcome: Outcome | undefined) => void;
}

interface Route {
  holder: string | null;
  silentTicks: number;
  readonly calls: Map<number, OpenCall>;
}

/**
 * Carries calls between the API instances of a region. An instance asks who holds a node, the holder answers with its
 * key, and calls and answers then travel sealed. With no call open, nothing is sent.
 */
export class Relay {
  private readonly channel: Channel;
  private readonly routes = new Map<string, Route>();
  private readonly calls = new Map<number, OpenCall>();
  private readonly stopping = new AbortController();
  private ticker: NodeJS.Timeout | undefined;
  private lastCallId = 0;

  constructor(
    log: RelayLog,
    private readonly host: RelayHost,
    private readonly logger: Logger,
    private readonly tickMs = TICK_MS,
  ) {
    this.channel = new Channel(log, logger);
  }

  start(): void {
    this.ticker = setInterval(() => this.tick(), this.tickMs);
    void this.channel.listen(
      {
        onSought: (nodeIds) => this.claim(nodeIds),
        onHeld: (by, nodeIds) => nodeIds.forEach((nodeId) => this.learn(nodeId, by)),
        onLetter: (from, letter) => (letter.type === 'Call' ? void this.serve(from, letter) : this.take(from, letter)),
      },
      this.stopping.signal,
    );
  }

  stop(): void {
    this.stopping.abort();
    clearInterval(this.ticker);
    for (const call of this.calls.values()) call.settle(refuseCall('unavailable', 'This API instance is stopping'));
  }

  /** Undefined if no instance holds the node, which was then asked nothing. */
  async call(errand: Errand): Promise<Outcome | undefined> {
    if (this.stopping.signal.aborted) return undefined;
    if (this.calls.size >= MAX_RELAYED_CALLS) {
      return refuseCall('busy', `This API instance is already relaying ${MAX_RELAYED_CALLS} requests`);
    }
    const { nodeId } = errand;
    const known = this.routes.get(nodeId);
    const route: Route = known ?? { holder: null, silentTicks: 0, calls: new Map() };
    this.routes.set(nodeId, route);
    return new Promise((resolve) => {
      const id = ++this.lastCallId;
      const timer = setTimeout(() => settle(LOST), timeoutMsOf(errand.call) + TRANSIT_MS);
      const settle = (outcome: Outcome | undefined): void => {
        clearTimeout(timer);
        for (const calls of [this.calls, route.calls]) calls.delete(id);
        resolve(outcome);
      };
      const call: OpenCall = { id, errand, sentTo: null, settle };
      for (const calls of [this.calls, route.calls]) calls.set(id, call);
      if (route.holder !== null) this.dispatch(call, route.holder);
      else if (!known) this.post({ type: 'NodesSought', nodeIds: [nodeId] });
    });
  }

  private dispatch(call: OpenCall, holder: string): void {
    call.sentTo = holder;
    this.channel.send(holder, { type: 'Call', callId: call.id, ...call.errand }).catch((error: unknown) => {
      call.settle(refuseCall('unavailable', `The request may not have reached the node: ${String(error)}`));
    });
  }

  /** A call that went to an earlier holder is never sent again, since it may have had its effect. */
  private learn(nodeId: string, holder: string): void {
    const route = this.routes.get(nodeId);
    if (!route) return;
    [route.holder, route.silentTicks] = [holder, 0];
    for (const call of route.calls.values()) {
      if (call.sentTo === null) this.dispatch(call, holder);
      else if (call.sentTo !== holder) call.settle(LOST);
    }
  }

  private take(from: string, { callId, outcome }: Extract<Letter, { type: 'Answer' }>): void {
    const call = this.calls.get(callId);
    const route = call && this.routes.get(call.errand.nodeId);
    if (!route || call.sentTo !== from) return;
    if (outcome === null) [route.holder, call.sentTo] = [null, null];
    else call.settle(outcome);
  }

  private tick(): void {
    for (const [nodeId, route] of this.routes) {
      if (++route.silentTicks > MAX_SILENT_TICKS) {
        for (const call of route.calls.values()) call.settle(call.sentTo === null ? undefined : LOST);
      }
      if (route.calls.size === 0) this.routes.delete(nodeId);
    }
    if (this.routes.size > 0) this.post({ type: 'NodesSought', nodeIds: [...this.routes.keys()] });
  }

  private claim(sought: readonly string[]): void {
    const nodeIds = sought.filter((nodeId) => this.host.holds(nodeId));
    if (nodeIds.length > 0) this.post({ type: 'NodesHeld', by: this.channel.address, nodeIds });
  }

  private async serve(from: string, { callId, ...errand }: Extract<Letter, { type: 'Call' }>): Promise<void> {
    try {
      await this.channel.send(from, { type: 'Answer', callId, outcome: (await this.host.call(errand)) ?? null });
    } catch (error) {
      this.logger.warn({ nodeId: errand.nodeId, reason: String(error) }, "A node's answer could not be relayed");
    }
  }

  /** The next tick makes up for one that fails. */
  private post(post: Post): void {
    this.channel.post(post).catch((error: unknown) => this.logger.debug({ reason: String(error) }, 'Cannot relay'));
  }
}
