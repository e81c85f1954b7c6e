// Judges a history. It asks the cluster nothing, and takes from Drover only the reading of the log.
import { decodeLogRecord, follow, State, type Allocation, type Commit, type StopReason } from '#libs/domain';
import { ALLOCATION_INVARIANTS } from '../simulator/invariants/allocations.js';
import type { Step } from '../simulator/invariants/facts.js';
import { Violation } from '../simulator/surroundings.js';
import type { History, Write } from './history.js';
import { TOKEN } from './traffic.js';

export const PROMISES = {
  lost: 'no answered write lost',
  twice: 'no write applied twice, or after its refusal',
  stale: 'no read behind an answered write',
  budget: 'no budget overspent',
  placement: "the simulator's other rules for allocations",
  restart: 'no healthy task restarted by a fault of the control plane',
  replay: 'Postgres equal to a replay',
  surprise: 'no crash, and no answer that a fault does not explain',
};

export interface Breach {
  readonly promise: keyof typeof PROMISES;
  readonly detail: string;
}

/** The simulator's number for a budget's invariants. */
const BUDGET_KIND = 1;
/** What the load asks for. */
const WANTED_STOPS: readonly StopReason[] = ['updating', 'migrating'];
/** A node may be marked down this long after a fault of its own: its timeout, and a verdict that was held up. */
const NODE_FAULT_REACH_MS = 30_000;
/** Between the writer's time and the harness's. */
const CLOCK_SLACK_MS = 1_000;
/** An answer that promises that nothing was changed. */
const isRefusal = ({ status }: Write): boolean => status !== 0 && status !== 200 && status !== 504;

/** Goes through the log once, and notes what the other checks need. */
class Ledger {
  readonly breaches: Breach[] = [];
  /** The commits that hold each token. */
  readonly indexesOf = new Map<string, number[]>();
  /** When each allocation was rightly told to stop. */
  readonly releasedAtMs = new Map<string, number>();
  private readonly state = new State();
  private readonly everything = new Map<string, Allocation>();
  private readonly commandIds = new Set<string>();

  constructor(private readonly history: History) {
    for (const text of history.records) {
      const applied = follow(this.state, decodeLogRecord(text));
      if (!applied) continue;
      const { commit, changes } = applied;
      this.noteCommit(commit);
      for (const change of changes) {
        if (change.table === 'nodes' && change.after?.status === 'down' && change.before?.status !== 'down') {
          if (!this.wasHarmed(change.key, commit))
            this.breach('restart', commit, `${change.after.name} was marked down`);
        }
        if (change.table !== 'allocations' || !change.after) continue;
        const { state, everything } = this;
        everything.set(change.key, change.after);
        this.noteStep({ state, commit, everything, before: change.before, after: change.after });
      }
    }
  }

  private noteCommit(commit: Commit): void {
    const { commandId, result, events, index } = commit;
    for (const token of new Set(JSON.stringify(events).match(TOKEN))) {
      this.indexesOf.set(token, [...(this.indexesOf.get(token) ?? []), index]);
    }
    if (commandId === null || !result.ok) return;
    if (this.commandIds.has(commandId)) this.breach('twice', commit, `command ${commandId} took effect again`);
    this.commandIds.add(commandId);
  }

  private noteStep(step: Step): void {
    const { commit, before, after } = step;
    for (const invariant of ALLOCATION_INVARIANTS) {
      try {
        invariant(step);
      } catch (error) {
        if (!(error instanceof Violation)) throw error;
        this.breach(error.kind === BUDGET_KIND ? 'budget' : 'placement', commit, error.message);
      }
    }
    const fate = (alloc?: Allocation): string | undefined =>
      alloc?.stop?.reason ?? ['complete', 'failed', 'lost'].find((status) => status === alloc?.status);
    const end = fate(after);
    if (!end || fate(before)) return;
    const isDown = this.state.nodes.get(after.nodeId)?.status === 'down';
    // One that has yet to start is withdrawn for other reasons too.
    const isWanted = WANTED_STOPS.some((reason) => reason === end) || (before?.status === 'pending' && after.stop);
    if (isWanted || (isDown && this.wasHarmed(after.nodeId, commit))) this.releasedAtMs.set(after.id, commit.time);
    else this.breach('restart', commit, `allocation ${after.id} ended as ${end}`);
  }

  private wasHarmed(nodeId: string, { time }: Commit): boolean {
    const name = this.state.nodes.get(nodeId)?.name;
    return this.history.faults.some(
      ({ victim, action, fromMs, toMs }) =>
        victim === name && action !== 'jump' && fromMs < time && time < toMs + NODE_FAULT_REACH_MS,
    );
  }

  private breach(promise: Breach['promise'], { index, time }: Commit, detail: string): void {
    this.breaches.push({ promise, detail: `commit ${index} at ${new Date(time).toISOString()}: ${detail}` });
  }
}

function* checkWrites({ writes }: History, { indexesOf }: Ledger): Iterable<Breach> {
  for (const write of writes) {
    const { token, status, index } = write;
    const indexes = indexesOf.get(token) ?? [];
    const found = `${token} was answered ${status} at index ${index}, and is in commits [${indexes.join()}]`;
    if (status === 200 && !indexes.includes(index)) yield { promise: 'lost', detail: found };
    if (indexes.length > (isRefusal(write) ? 0 : 1)) yield { promise: 'twice', detail: found };
  }
}

function* checkReads({ writes, reads }: History, { indexesOf }: Ledger): Iterable<Breach> {
  const answered = writes.filter(({ status }) => status === 200).sort((a, b) => b.answeredMs - a.answeredMs);
  const floors = new Map<string, number>();
  for (const { key, token, sentMs } of reads.toSorted((a, b) => a.sentMs - b.sentMs)) {
    for (let write = answered.at(-1); write && write.answeredMs < sentMs; write = answered.at(-1)) {
      floors.set(write.key, Math.max(floors.get(write.key) ?? 0, write.index));
      answered.pop();
    }
    const [seen, floor] = [token === null ? 0 : indexesOf.get(token)?.[0], floors.get(key) ?? 0];
    const read = `a read of ${key} at ${new Date(sentMs).toISOString()} saw ${token}`;
    if (seen === undefined) yield { promise: 'lost', detail: `${read}, which is not in the log` };
    else if (seen < floor) yield { promise: 'stale', detail: `${read} of index ${seen}, after ${floor} was answered` };
  }
}

function* checkTasks({ runs }: History, { releasedAtMs }: Ledger): Iterable<Breach> {
  const started = new Set<string>();
  for (const { allocId, pid, endedMs } of runs) {
    if (started.has(allocId)) yield { promise: 'restart', detail: `allocation ${allocId} ran again, as pid ${pid}` };
    started.add(allocId);
    if (endedMs !== null && endedMs + CLOCK_SLACK_MS < (releasedAtMs.get(allocId) ?? Infinity)) {
      yield { promise: 'restart', detail: `pid ${pid} of allocation ${allocId} ended before anything asked it to` };
    }
  }
}

export function check(history: History): Breach[] {
  const ledger = new Ledger(history);
  const { verification, surprises } = history;
  return [
    ...ledger.breaches,
    ...checkWrites(history, ledger),
    ...checkReads(history, ledger),
    ...checkTasks(history, ledger),
    ...(verification.passed ? [] : [{ promise: 'replay', detail: verification.output } as const]),
    ...surprises.map((detail) => ({ promise: 'surprise', detail }) as const),
  ];
}
