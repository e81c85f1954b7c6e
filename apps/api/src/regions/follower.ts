import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { authorityOf, decodeFeed, followCommand, type Current, type Feed, type FeedPosition } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { Watches } from '#libs/projections';
import { quote } from '../http/index.js';
import { reasonOf, type Peers } from './peers.js';

/** A node must be ready within 2 s of its pool's creation, also when the authority has only just come back. */
const RETRY_MS = 250;
/** Polls are short, so that a connection that has silently died is soon given up. */
const POLL_WAIT_MS = 1_000;
const POLL_PATIENCE_MS = 3_000;
/** A refusal costs this region's log a commit, and is unlikely to go away by itself. */
const REFUSED_RETRY_MS = 10_000;

const POSITION: ReadonlySet<string> = new Set(['position']);

/** How replication stands, as this API instance sees it. */
export interface Standing {
  /** How far this region has followed the feed, and where that ended when it was last read. */
  readonly index: number;
  readonly authorityIndex: number;
  readonly caughtUp: boolean;
  /** For how long this region has not been known to hold all that the authority has. */
  readonly lagMs: number;
  readonly lastContactMs: number | null;
  readonly error: string;
}

class PageRefused extends Error {}

/** Reads the authority's feed, and hands what is new to this region's writer. Every API instance runs one. */
export class Follower {
  private readonly stopping = new AbortController();
  private readonly watches = new Watches();
  private readonly stopListening: () => void;
  /** The authority's term in which the feed was last read from its start. */
  private term: string | null = null;
  private authorityIndex = 0;
  private caughtUp = false;
  private caughtUpAtMs = performance.now();
  private lastContactMs: number | null = null;
  private error = '';

  constructor(
    private readonly log: RegionLog,
    private readonly peers: Peers,
    private readonly logger: Logger,
  ) {
    this.stopListening = log.onRecord((applied) => {
      if (applied?.changes.some(({ table }) => table === 'authority'))
        this.watches.wake(applied.commit.index, POSITION);
    });
  }

  get standing(): Standing {
    const { authorityIndex, caughtUp, lastContactMs, error } = this;
    const lagMs = caughtUp ? 0 : Math.ceil(performance.now() - this.caughtUpAtMs);
    return { index: this.position?.index ?? 0, authorityIndex, caughtUp, lagMs, lastContactMs, error };
  }

  start(): void {
    void this.run();
  }

  /** A page that is with the writer is not waited for: the log decides whether it counts. */
  stop(): void {
    this.stopListening();
    this.stopping.abort();
  }

  /** Whether this region has come to hold a commit of the authority's within the time. */
  async reaches(target: FeedPosition, timeoutMs: number, signal: AbortSignal): Promise<boolean> {
    const deadlineMs = performance.now() + timeoutMs;
    while (!this.holds(target)) {
      const leftMs = deadlineMs - performance.now();
      if (leftMs <= 0 || signal.aborted) return false;
      await this.watches.wait({ watchKeys: POSITION, position: this.log.state.position.index }, leftMs, signal);
    }
    return true;
  }

  private get position(): FeedPosition | null {
    return authorityOf(this.log.state)?.followed ?? null;
  }

  private holds({ logId, index }: FeedPosition): boolean {
    return this.position?.logId === logId && this.position.index >= index;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      const [before, startedMs] = [this.position, performance.now()];
      let intervalMs = RETRY_MS;
      try {
        await this.followOnePage();
        this.setError('');
        if (this.position !== before) continue;
      } catch (error) {
        this.caughtUp = false;
        if (error instanceof PageRefused) intervalMs = REFUSED_RETRY_MS;
        if (!signal.aborted) this.setError(reasonOf(error));
      }
      await sleep(Math.max(0, startedMs + intervalMs - performance.now()), null, { signal }).catch(() => undefined);
    }
  }

  private async followOnePage(): Promise<void> {
    const { authority } = this.peers;
    if (authorityOf(this.log.state)?.region !== authority) {
      throw new Error(
        `This region's reconciler does not follow region "${authority}": it has not started, or has other settings`,
      );
    }
    const after = this.position;
    let feed = await this.readPage(after);
    // Under a new writer the authority's log may be a restored one, in which our position means something else.
    if (after && feed.term !== this.term) feed = await this.readPage(null);
    this.lastContactMs = Date.now();
    this.authorityIndex = feed.end;
    const readAtMs = performance.now();
    const command = followCommand(feed, after);
    if (command) {
      this.caughtUp = false;
      const { result } = await this.log.send(command, `region:${authority}`);
      if (!result.ok) throw new PageRefused(`This region's reconciler refused the feed: ${result.message}`);
    }
    // Not if another API instance got in first, perhaps with a page from the old position.
    const last = feed.commits.at(-1);
    if (!last || this.position?.index === last.index) this.term = feed.term;
    this.caughtUp = this.holds({ logId: feed.logId, index: feed.end });
    if (this.caughtUp) this.caughtUpAtMs = readAtMs;
  }

  private async readPage(after: FeedPosition | null): Promise<Current<Feed>> {
    const { authority } = this.peers;
    const query = new URLSearchParams(after ? { log_id: after.logId, index: String(after.index) } : {});
    if (this.caughtUp) query.set('wait', `${POLL_WAIT_MS}ms`);
    const url = `/v1/replication/feed?${query.toString()}`;
    const text = await this.peers.read(authority, { url, patienceMs: POLL_PATIENCE_MS, signal: this.stopping.signal });
    let feed: Current<Feed>;
    try {
      feed = decodeFeed(text);
    } catch (error) {
      throw new Error(`The feed of region "${authority}" cannot be read: ${quote(reasonOf(error))}`, { cause: error });
    }
    if (feed.region === authority) return feed;
    throw new Error(`The address given for region "${authority}" serves the feed of region ${quote(feed.region)}`);
  }

  private setError(error: string): void {
    if (error === this.error) return;
    this.error = error;
    if (error) this.logger.warn({ reason: error }, 'Pools, namespaces and ACLs are not replicating');
    else this.logger.info({ authority: this.peers.authority }, 'Pools, namespaces and ACLs are replicating');
  }
}
