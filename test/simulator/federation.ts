import {
  authorityOf,
  decodeFeed,
  encodeFeed,
  feedAfter,
  followCommand,
  usageOf,
  type Command,
  type Shared,
  type State,
} from '#libs/domain';
import type { Region } from './region.js';
import { ensure, latencyMs, type Surroundings } from './surroundings.js';

const POLL_MS = 1000;
const SHARED: readonly Shared[] = [
  { kind: 'pool', name: 'other' },
  { kind: 'pool', name: 'spare' },
  { kind: 'namespace', name: 'team' },
];

/** Each write carries a higher number, so that an older one can be told from a newer. Undefined if it is not there. */
function revisionOf(state: State, { kind, name }: Shared): number | undefined {
  const row = (kind === 'pool' ? state.pools : state.namespaces).get(name);
  return row && Number(row.description);
}

/** The link between two regions: the follower's reads of the feed, and the operator's writes to the authority. */
export class Federation {
  private cutUntilMs = 0;
  private revision = 0;
  private readonly seen = new Map<Shared, number | undefined>();
  private readonly deleted = new Set<Shared>();

  constructor(
    private readonly world: Surroundings,
    private readonly authority: Region,
    private readonly follower: Region,
  ) {
    const poll = (): void => {
      this.check();
      this.readFeed();
      world.clock.after(POLL_MS, poll);
    };
    poll();
  }

  stir(): void {
    const { random, clock } = this.world;
    if (random.chance(0.2)) return void (this.cutUntilMs = clock.nowMs + random.between(1000, 20_000));
    const shared = random.any(SHARED);
    const command = shared && (random.chance(0.5) ? this.write(shared) : this.deletion(shared));
    // One that reaches the follower's own writer must be refused there.
    const { api } = random.chance(0.9) ? this.authority : this.follower;
    if (command && api.process.alive) api.send(command, 'operator');
  }

  checkAtRest(): void {
    const [theirs, ours] = [this.authority.checker.state, this.follower.checker.state];
    for (const shared of SHARED) {
      const [wanted, held] = [revisionOf(theirs, shared), revisionOf(ours, shared)];
      const deferred = wanted === undefined && ours.tombstones.get(`${shared.kind}/${shared.name}`) !== undefined;
      ensure(
        wanted === held || deferred,
        10,
        () => `${shared.name} is at ${wanted} in the authority, and at ${held} in the follower`,
      );
    }
  }

  private write({ kind, name }: Shared): Command {
    const settings = { name, description: String(++this.revision), meta: {} };
    if (kind === 'namespace') return { type: 'ApplyNamespace', ...settings };
    return { type: 'ApplyPool', ...settings, algorithm: this.world.random.pick('binpack', 'spread') };
  }

  /** The authority asks the follower first. The answer may be out of date by the time that the deletion arrives. */
  private deletion(shared: Shared): Command | undefined {
    const inUse = usageOf(this.follower.api.replica.state, shared) !== null && this.world.random.chance(0.6);
    if (this.world.clock.nowMs < this.cutUntilMs || inUse) return undefined;
    this.deleted.add(shared);
    return { type: shared.kind === 'pool' ? 'DeletePool' : 'DeleteNamespace', name: shared.name };
  }

  private readFeed(): void {
    const { api } = this.follower;
    const authority = authorityOf(api.replica.state);
    const reachable =
      this.world.clock.nowMs >= this.cutUntilMs && this.authority.api.process.alive && !this.authority.topics.isDown;
    if (!authority || !reachable || !api.process.alive) return;
    // The authority's API catches up with its log before it answers.
    const page = encodeFeed(feedAfter(this.authority.checker.state, authority.region, authority.followed));
    api.process.after(latencyMs(this.world) * this.world.random.pick(1, 1, 4), () => {
      const command = followCommand(decodeFeed(page), authority.followed);
      if (command) api.send(command, 'replication');
    });
  }

  private check(): void {
    for (const shared of SHARED) {
      const [before, now] = [this.seen.get(shared), revisionOf(this.follower.checker.state, shared)];
      this.seen.set(shared, now);
      if (before === undefined || now === before) continue;
      ensure(
        this.deleted.has(shared) || now !== undefined,
        8,
        () => `the follower lost ${shared.name}, which nobody deleted`,
      );
    }
  }
}
