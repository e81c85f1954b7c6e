import { follow, State, type Allocation, type Commit, type Current, type LogRecord } from '#libs/domain';
import type { Clock } from '../clock.js';
import type { Cloud } from '../cloud.js';
import type { Machine } from '../machine.js';
import { ensure } from '../surroundings.js';
import { ALLOCATION_INVARIANTS } from './allocations.js';
import { checkChange } from './commits.js';
import { checkDestroyed, checkFleet, checkFleetAtRest, checkPools } from './fleet.js';
import { EVENT_SITUATIONS, OVERLAPS } from './overlaps.js';
import { checkRest } from './rest.js';
import { Views } from './views.js';

const FENCED = 'a commit was fenced or repeated';
export const SITUATIONS = [...Object.keys(OVERLAPS), ...Object.values(EVENT_SITUATIONS), FENCED];

/** Reads the log from its start as it is written, and checks every step. */
export class Checker {
  readonly met = new Set<string>();
  readonly state = new State();
  lastChangeMs = 0;
  private readonly everything = new Map<string, Allocation>();
  private readonly accepted = new Set<string>();
  private readonly views = new Views();

  constructor(
    private readonly clock: Clock,
    private readonly machines: readonly Machine[],
    private readonly cloud: Cloud,
    private readonly onCommit?: (commit: Commit) => void,
  ) {
    cloud.onDestroy = (memberId) => checkDestroyed(this.state, memberId);
  }

  check(record: Current<LogRecord>): void {
    const { state, everything, machines } = this;
    const before = state.position;
    const applied = follow(state, record);
    if (!applied && record.type === 'commit') this.met.add(FENCED);
    if (!applied) return;
    const { commit, changes } = applied;
    this.onCommit?.(commit);
    if (changes.length > 0) this.lastChangeMs = this.clock.nowMs;
    const inOrder = commit.index === before.index + 1 && commit.epoch === before.epoch && commit.time >= before.timeMs;
    ensure(inOrder, 8, () => `commit ${commit.index} is out of order`);
    this.checkOnceOnly(commit);

    for (const change of changes) {
      if (change.table !== 'allocations' || !change.after) continue;
      everything.set(change.key, change.after);
      const step = { state, commit, everything, before: change.before, after: change.after };
      for (const invariant of ALLOCATION_INVARIANTS) invariant(step);
      for (const [name, occurs] of Object.entries(OVERLAPS))
        if (!this.met.has(name) && occurs(step)) this.met.add(name);
    }
    const context = { state, commit, everything, machines };
    checkPools(context, changes);
    if (state.fleet.size > 0) checkFleet(context, changes, this.cloud);
    for (const { type } of commit.events) {
      const situation = EVENT_SITUATIONS[type];
      if (situation) this.met.add(situation);
    }
    for (const change of changes) checkChange(context, change);
    this.views.check(context, changes);
  }

  checkAtRest(replicas: readonly State[]): void {
    checkRest(this.state, replicas, this.machines, this.clock.nowMs);
    checkFleetAtRest(this.state, this.cloud, this.clock.nowMs);
  }

  private checkOnceOnly({ commandId, result }: Commit): void {
    if (commandId === null || !result.ok) return;
    ensure(!this.accepted.has(commandId), 8, () => `command ${commandId} took effect twice`);
    this.accepted.add(commandId);
  }
}
