import type { Logger } from 'pino';
import { feedAfter } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { FeedSource } from './feed-source.js';
import { Follower, type Standing } from './follower.js';
import type { Peers } from './peers.js';

/** This region's part in replication. */
export class Federation {
  readonly feed: FeedSource;
  /** Null in the authoritative region. */
  readonly follower: Follower | null;

  constructor(
    private readonly log: RegionLog,
    readonly peers: Peers,
    logger: Logger,
  ) {
    this.feed = new FeedSource(log, peers);
    this.follower = peers.isAuthority ? null : new Follower(log, peers, logger);
  }

  get standing(): Standing {
    if (this.follower) return this.follower.standing;
    const { end } = feedAfter(this.log.state, this.log.region, null);
    return { index: end, authorityIndex: end, caughtUp: true, lagMs: 0, lastContactMs: null, error: '' };
  }

  start(): void {
    this.follower?.start();
    void this.log.failed.then(() => this.stop());
  }

  stop(): void {
    this.feed.stop();
    this.follower?.stop();
  }
}
