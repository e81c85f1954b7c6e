import { proposeDrainSteps } from '../drain/steps.js';
import type { Cause } from '../evaluation/model.js';
import { priorityOf } from '../job/lookup.js';
import { follow } from '../log/follow.js';
import { decodeRequest, encodeRequest } from '../log/requests.js';
import { decodeLogRecord, encodeLogRecord, MAX_COMMIT_BYTES, type LogRecord } from '../log/records.js';
import { judgeSilence } from '../node/silence.js';
import { affectedJobs, allJobKeys, ROUTINE } from '../reconcile/affected.js';
import { reconcile } from '../reconcile/job.js';
import { partOf } from '../schema/decode.js';
import type { Command } from '../state/commands.js';
import { decide } from '../state/decide.js';
import type { Decision, Inputs } from '../state/draft.js';
import { FOUNDING } from '../state/found.js';
import type { Result } from '../state/result.js';
import { captureState, encodeImage, restoreLine } from '../state/snapshot.js';
import { State } from '../state/state.js';

export const START_MS = Date.UTC(2030, 0);
/** No test needs this many steps to come to rest, so reaching it means that the rules go round in circles. */
const MAX_STEPS = 5000;

/** UUIDs that are the same in every run, and in no helpful order. */
export function seededIds(seed = 1): () => string {
  let drawn = seed << 20;
  return () => `${(Math.imul(++drawn, 0x9e3779b1) >>> 0).toString(16).padStart(8, '0')}-0000-4000-8000-000000000000`;
}

export function throughSnapshot(state: State): State {
  const restored = new State();
  for (const line of encodeImage(captureState(state))) restoreLine(restored, line);
  return restored;
}

/** A writer and a drainer in memory. Every command and commit is encoded and decoded, as in production. */
export class ControlPlane {
  state = new State();
  nowMs = START_MS;
  /** Until then, deadlines wait as they do after an outage. */
  graceUntilMs = 0;
  /** Switched off, a test can play the drainer itself. */
  drainerRuns = true;
  /** The `events` topic. */
  readonly log: string[] = [];
  protected readonly observers: (() => void)[] = [];
  private readonly newId = seededIds();
  private readonly marked = new Map<string, Cause>();
  private readonly alarms = new Map<string, number>();

  constructor() {
    this.append({ type: 'genesis', logId: 'test' });
    this.append({ type: 'takeover', replaces: 0, instance: 'test', nonce: 'test' });
    this.commit('founding', FOUNDING);
  }

  get inputs(): Inputs {
    return { nowMs: this.nowMs, newId: this.newId, graceUntilMs: this.graceUntilMs };
  }

  /** Decides and commits a command, and leaves what follows from it for `settle`. */
  submit(command: Command): Result {
    const text = encodeRequest({ type: 'request', id: this.newId(), expiry: this.nowMs, actor: 'test', command });
    const decoded = partOf(decodeRequest(text), (request) => request.command);
    const decision = decide(this.state, decoded, this.inputs);
    this.commit(command.type, decision);
    return decision.result;
  }

  /** Runs the scheduler and the drainer until neither has anything to do. Nodes say nothing meanwhile. */
  settle(): void {
    for (let steps = 0; this.schedule() || this.paceDrains(); steps++) {
      if (steps === MAX_STEPS) throw new Error('The cluster does not come to rest');
    }
    for (const key of allJobKeys(this.state)) {
      const [missed] = reconcile(this.state, key, ROUTINE, this.inputs).events;
      if (missed) throw new Error(`A wake-up was lost: a fresh look at ${key} gives ${JSON.stringify(missed)}`);
    }
  }

  /** Moves the clock, stopping at each timer on the way. */
  wait(durationMs: number): void {
    const untilMs = this.nowMs + durationMs;
    while (this.nowMs < untilMs) {
      this.nowMs = Math.min(untilMs, ...this.timers().filter((atMs) => atMs > this.nowMs));
      for (const [key, atMs] of this.alarms) if (atMs <= this.nowMs) this.mark(key, ROUTINE);
      this.fallSilent();
    }
  }

  /** These nodes have missed their heartbeats. */
  fallSilent(...nodeIds: string[]): void {
    const verdicts = judgeSilence(this.state, nodeIds, this.inputs);
    if (verdicts.events.length > 0) this.commit('node-silence', verdicts);
    this.settle();
  }

  /** A new writer takes over, and knows only what a snapshot holds. */
  changeLeader(): void {
    this.state = throughSnapshot(this.state);
    this.append({ type: 'takeover', replaces: this.state.position.epoch, instance: 'test', nonce: 'test' });
    this.marked.clear();
    this.alarms.clear();
    for (const key of allJobKeys(this.state)) this.mark(key, ROUTINE);
    this.settle();
  }

  commit(cause: string, { result, events }: Decision): void {
    const { epoch, index } = this.state.position;
    const heading = { epoch, index: index + 1, time: this.nowMs, actor: 'test', commandId: null, commandExpiry: null };
    this.append({ type: 'commit', ...heading, cause, result, events: [...events] });
    for (const observe of this.observers) observe();
  }

  private append(record: LogRecord): void {
    const text = encodeLogRecord(record);
    if (text.length > MAX_COMMIT_BYTES) throw new Error(`A commit of ${text.length} bytes does not fit in the log`);
    this.log.push(text);
    const changes = follow(this.state, decodeLogRecord(text))?.changes ?? [];
    for (const [key, cause] of affectedJobs(this.state, changes)) this.mark(key, cause);
  }

  private mark(key: string, cause: Cause): void {
    if ((this.marked.get(key) ?? ROUTINE) === ROUTINE) this.marked.set(key, cause);
  }

  private schedule(): boolean {
    const [next] = [...this.marked].sort(([a], [b]) => priorityOf(this.state, b) - priorityOf(this.state, a));
    if (!next) return false;
    const [key, cause] = next;
    this.marked.delete(key);
    const pass = reconcile(this.state, key, cause, this.inputs);
    if (pass.events.length > 0) this.commit(cause.trigger, pass);
    this.alarms.set(key, pass.wakeAtMs ?? Infinity);
    return true;
  }

  private paceDrains(): boolean {
    const steps = this.drainerRuns ? proposeDrainSteps(this.state, this.inputs).steps : [];
    if (steps.length > 0) this.submit({ type: 'TakeDrainSteps', steps });
    return steps.length > 0;
  }

  private timers(): number[] {
    const drainDeadlineMs = proposeDrainSteps(this.state, this.inputs).wakeAtMs ?? Infinity;
    const lostAtMs = this.state.allocations.all().flatMap((alloc) => alloc.lostAtMs ?? []);
    return [...this.alarms.values(), drainDeadlineMs, ...lostAtMs, this.graceUntilMs];
  }
}
