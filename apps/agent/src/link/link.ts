import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { AGENT_PATH, HEARTBEAT_INTERVAL_MS, type LogMark } from '#libs/client';
import { timeOfDayMs } from '#libs/clock';
import type { Allocations } from '../allocation/allocations.js';
import { Calls } from '../calls/calls.js';
import type { LocalNode } from '../node/local-node.js';
import type { AgentOptions } from '../options.js';
import type { AllocationStore } from '../store/allocation-store.js';
import type { StoreFormat } from '../store/format.js';
import type { Store } from '../store/store.js';
import { dial } from './dial.js';
import type { Outbox } from './outbox.js';
import type { Questions } from './questions.js';
import { Session, type SessionHost } from './session.js';

/** The writer waits one reconnect period after an outage, and counts on this ceiling. */
const REDIAL_MS = { first: 100, max: 2000 };

export function socketUrl(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new Error(`${JSON.stringify(address)} is not an API address; give one such as http://127.0.0.1:4646`);
  }
  return new URL(`${url.pathname.replace(/\/+$/, '')}${AGENT_PATH}`, url.href.replace(/^http/, 'ws'));
}

interface LinkParts {
  readonly node: LocalNode;
  readonly allocations: Allocations;
  readonly outbox: Outbox;
  readonly questions: Questions;
  readonly store: Store;
  readonly seen: LogMark | null;
}

/** Keeps the agent connected to one of the API's instances, until it is stopped or refused for good. */
export class Link implements SessionHost {
  readonly node: LocalNode;
  readonly allocations: Allocations;
  readonly outbox: Outbox;
  readonly questions: Questions;
  readonly calls: Calls;
  seen: LogMark | null;
  /** Resolves only on a final refusal. */
  readonly failed: Promise<Error>;

  private fail: (error: Error) => void = () => undefined;
  private readonly store: Store;
  private readonly logger: Logger;
  private readonly stopping = new AbortController();
  private readonly dialling: Promise<void>;
  private session: Session | undefined;
  /** Null unless the present session is registered. */
  private lastHeardMs: number | null = null;
  private contactNotedMs = 0;

  constructor(
    parts: LinkParts,
    private readonly options: AgentOptions,
  ) {
    ({
      node: this.node,
      allocations: this.allocations,
      outbox: this.outbox,
      questions: this.questions,
      store: this.store,
      seen: this.seen,
    } = parts);
    this.calls = new Calls(this.allocations, this.node.meta, this.store.directory);
    this.logger = options.logger;
    this.failed = new Promise((resolve) => (this.fail = resolve));
    this.outbox.onReport = () => this.session?.sendReports();
    // A profile travels only in the Hello.
    this.node.drivers.onChange = () => this.session?.close('the node has a new driver to tell of');
    this.dialling = this.keepDialling(options.addresses.map(socketUrl));
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.dialling;
  }

  advanceTo(mark: LogMark): void {
    this.seen = mark;
    this.store.mark.save({ type: 'log-mark', mark }).catch((error: unknown) => {
      this.logger.error({ err: error }, "Cannot write to the agent's store");
    });
  }

  get token(): string | undefined {
    return this.options.token;
  }

  get isRegistered(): boolean {
    return this.lastHeardMs !== null;
  }

  get format(): StoreFormat {
    return this.store.format;
  }

  upgradeStore(level: number, begunIndex: number): void {
    const { allocations } = this;
    const inUse = (): AllocationStore[] => allocations.ids().flatMap((id) => allocations.get(id)?.store ?? []);
    this.store.upgrade(level, begunIndex, inUse).then(
      () => this.session?.reportStore(),
      (error: unknown) => this.logger.error({ err: error }, "Cannot rewrite the agent's store"),
    );
  }

  noteContact(): void {
    if (this.lastHeardMs === null) {
      this.logger.info({ nodeId: this.node.id }, 'Registered with the API');
      this.allocations.setOutOfReachSince(Infinity);
    }
    this.lastHeardMs = timeOfDayMs();
    if (Math.abs(this.lastHeardMs - this.contactNotedMs) < HEARTBEAT_INTERVAL_MS / 2) return;
    this.contactNotedMs = this.lastHeardMs;
    this.store.noteContact().catch(() => undefined); // A failing store is reported where more depends on it.
  }

  giveUp(reason: string): void {
    this.stopping.abort();
    this.fail(new Error(`This node cannot join the cluster: ${reason}`));
  }

  private async keepDialling(urls: readonly URL[]): Promise<void> {
    const { signal } = this.stopping;
    const lastReasons = new Map<URL, string>();
    for (let turn = 0, failures = 0; !signal.aborted; turn++) {
      const url = urls[turn % urls.length];
      if (!url) return;
      const reason = await this.converse(url);
      if (signal.aborted) return;
      if (this.lastHeardMs !== null) {
        // The next heartbeat was the first that could have been missed.
        this.allocations.setOutOfReachSince(Math.min(timeOfDayMs(), this.lastHeardMs + HEARTBEAT_INTERVAL_MS));
        [this.lastHeardMs, failures] = [null, 0];
        lastReasons.clear();
      }
      if (reason !== lastReasons.get(url)) this.logger.warn({ api: url.host, reason }, 'Not connected to the API');
      lastReasons.set(url, reason);

      // It slows only once every address has failed, and jitter keeps a fleet from dialling in step.
      const ceilingMs = Math.min(REDIAL_MS.first * 1.5 ** Math.floor(failures++ / urls.length), REDIAL_MS.max);
      await sleep(ceilingMs * (1 - Math.random() / 4), undefined, { signal }).catch(() => undefined);
    }
  }

  /** One connection. Resolves with why it ended, or never began. */
  private converse(url: URL): Promise<string> {
    let resolve: (reason: string | Promise<string>) => void = () => undefined;
    const ended = new Promise<string>((settle) => (resolve = settle));
    const socket = dial(url, this.options.tls, resolve);
    const hangUp = (): void => (this.session ? this.session.close('the agent is stopping') : socket.terminate());
    this.stopping.signal.addEventListener('abort', hangUp);
    let localAddress = '';
    socket.on('upgrade', (response) => (localAddress = response.socket.localAddress ?? ''));
    socket.on('open', () => {
      this.session = new Session(socket, this.options.advertiseAddress ?? localAddress.replace(/^::ffff:/, ''), this);
      resolve(this.session.closed);
    });
    return ended.finally(() => {
      this.session = undefined;
      this.stopping.signal.removeEventListener('abort', hangUp);
    });
  }
}
