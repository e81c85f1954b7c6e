import { isActive, stateOf } from '../alloc/describe.js';
import { optional, route, type Api } from '../remote/api.js';
import type { AllocStub } from '../remote/wire.js';
import type { Row, RowState } from '../terminal/progress.js';
import { shortId } from '../terminal/words.js';
import { groupName, type Remaining } from './wire.js';

/** Each takes two reads. Those that are left over have their turn at the next look. */
const FATES_AT_ONCE = 16;
/** The last look is the one that stays on the screen. */
const MAX_FATES_AT_END = 1024;

interface Fate {
  readonly state: RowState;
  readonly text: string;
  /** It is not looked up again. */
  readonly final?: boolean;
}

const UNSEEN: Fate = { state: 'waiting', text: 'not looked up' };
const STAYS: Fate = { state: 'waiting', text: 'stays' };

function replacedBy(next: AllocStub): Fate {
  const text = `replaced by ${shortId(next.ID)} on ${next.NodeName}`;
  const healthy = next.DeploymentStatus?.Healthy;
  if (healthy) return { state: 'done', text: `${text}, healthy`, final: true };
  if (!isActive(next)) return { state: 'bad', text: `${text}, since ${stateOf(next)}`, final: true };
  if (healthy === false) return { state: 'bad', text: `${text}, unhealthy`, final: true };
  return { state: 'busy', text: `${text}, ${next.ClientStatus === 'running' ? 'not yet healthy' : 'starting'}` };
}

/** Follows each allocation of a drain or a rebalance: the API says what it waits for, and then this finds its fate. */
export class Movers {
  private readonly known = new Map<string, Remaining>();
  /** In the order in which they were last looked up. */
  private readonly fates = new Map<string, Fate>();

  constructor(
    private readonly api: Api,
    expected: readonly Remaining[] = [],
  ) {
    for (const copy of expected) this.known.set(copy.AllocID, copy);
  }

  /** `queued` are on a node whose turn has not come, and get no row yet. */
  async rows(
    remaining: readonly Remaining[],
    ended: boolean,
    queued: (copy: Remaining) => boolean = () => false,
  ): Promise<Row[]> {
    const waiting = new Map(remaining.map((copy) => [copy.AllocID, copy]));
    for (const [id, copy] of waiting) this.known.set(id, copy);
    const begun = [...this.known.values()].filter((copy) => !queued(copy));
    const fresh = begun.map(({ AllocID }) => AllocID).filter((id) => !this.fates.has(id));
    const due = [...fresh, ...this.fates.keys()].filter((id) => !waiting.has(id) && !this.fates.get(id)?.final);
    for (let at = 0; at < Math.min(due.length, ended ? MAX_FATES_AT_END : FATES_AT_ONCE); at += FATES_AT_ONCE) {
      await Promise.all(due.slice(at, at + FATES_AT_ONCE).map((id) => this.lookUp(id)));
    }
    return begun.map((copy) => {
      const id = copy.AllocID;
      const { state, text } = waiting.has(id)
        ? { state: 'busy' as const, text: copy.Reason }
        : (this.fates.get(id) ?? UNSEEN);
      return { key: id, state, cells: [shortId(id), groupName(copy), text] };
    });
  }

  private async lookUp(id: string): Promise<void> {
    const fate = await this.fateOf(id);
    this.fates.delete(id);
    this.fates.set(id, fate);
  }

  private async fateOf(id: string): Promise<Fate> {
    const read = (allocId: string): Promise<AllocStub | undefined> =>
      optional(this.api.get(route`allocation/${allocId}`));
    const alloc = await read(id);
    if (!alloc) return { state: 'done', text: 'has left', final: true };
    if (isActive(alloc) && alloc.DesiredStatus === 'run') return STAYS;
    const next = alloc.NextAllocation && (await read(alloc.NextAllocation));
    if (next) return replacedBy(next);
    if (alloc.JobType === 'service') return { state: 'bad', text: 'stopped, with no replacement yet' };
    const failed = alloc.ClientStatus === 'failed';
    return { state: failed ? 'bad' : 'done', text: failed ? 'cut short, and failed' : stateOf(alloc), final: true };
  }
}
