import { authorityOf, concernsFeed, encodeFeed, feedAfter } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { Watches } from '#libs/projections';
import { HttpError, type Call } from '../http/index.js';
import type { Peers } from './peers.js';

const MAX_WAIT_MS = 60_000;
const FEED: ReadonlySet<string> = new Set(['feed']);

/** The authority's end of replication. */
export class FeedSource {
  private readonly watches = new Watches();
  readonly stop: () => void;

  constructor(
    private readonly log: RegionLog,
    private readonly peers: Peers,
  ) {
    this.stop = log.onRecord((applied) => {
      if (applied && concernsFeed(applied.changes)) this.watches.wake(applied.commit.index, FEED);
    });
  }

  /** The page after `?log_id` and `?index`. While that is empty, it is held for up to `?wait`. */
  async page(call: Call): Promise<string> {
    const { state, region } = this.log;
    const logId = call.query.text('log_id');
    const after = logId === undefined ? null : { logId, index: call.query.whole('index') ?? 0 };
    const waitMs = Math.min(call.query.durationMs('wait') ?? 0, MAX_WAIT_MS);
    await this.log.caughtUp();
    this.assertAuthority();
    let feed = feedAfter(state, region, after);
    if (feed.commits.length === 0 && waitMs > 0) {
      await this.watches.wait({ watchKeys: FEED, position: state.position.index }, waitMs, call.dismissal());
      this.assertAuthority();
      feed = feedAfter(state, region, after);
    }
    call.header('Content-Type', 'application/json');
    return encodeFeed(feed);
  }

  private assertAuthority(): void {
    const { state, region } = this.log;
    const authority = authorityOf(state)?.region ?? this.peers.authority;
    if (authority !== region) throw new HttpError(409, `Region "${region}" has no feed: it follows "${authority}"`);
    if (state.position.index === 0)
      throw new HttpError(503, 'Not ready: the reconciler has yet to make its first commit');
  }
}
