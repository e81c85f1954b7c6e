import {
  affectedJobs,
  allJobKeys,
  collectGarbage,
  decide,
  declareAuthority,
  decodeLogRecord,
  encodeLogRecord,
  follow,
  ForeignHealth,
  forgetOldReceipts,
  forkState,
  formatLevelOf,
  FOUNDING,
  goesFirst,
  judgeSilence,
  LevelTooLow,
  Liveness,
  MAX_COMMAND_LIFE_MS,
  MAX_COMMIT_BYTES,
  park,
  partOf,
  passOver,
  reconcile,
  refuse,
  refuseUntimely,
  ROUTINE,
  runOn,
  withReceipt,
  type Cause,
  type Command,
  type Commit,
  type Current,
  type Decision,
  type Inputs,
  type Refusal,
  type Request,
  type State,
} from '#libs/domain';
import { Agenda } from './agenda.js';
import type { Host, Settings } from './host.js';
import { Outbox } from './outbox.js';

/** Past this, a request is dropped; its sender repeats it. */
const MAX_WAITING_REQUESTS = 10_000;
/** Jobs and commands take turns, so that a flood of either holds the other up only so long. */
const PASSES_PER_COMMAND = 8;
const MAX_COLLECT_INTERVAL_MS = 60_000;
/** Only a commit makes replicas forget expired commands. This many, about 100 KiB, are worth an empty one. */
const MAX_EXPIRED_COMMANDS = 1000;
const ACTOR = 'reconciler';

class CommitTooLarge extends Error {}

function codeOf(fault: Error): Refusal['code'] {
  if (fault instanceof CommitTooLarge) return 'too-large';
  return fault instanceof LevelTooLow ? 'conflict' : 'internal';
}

function registeredBy(command: Command): string | null {
  const { type } = command;
  return type === 'RegisterNode' || type === 'RegisterForeignNode' || type === 'ReviveForeignNode'
    ? command.nodeId
    : null;
}

type Heading = Pick<Commit, 'actor' | 'cause' | 'commandId' | 'commandExpiry'>;

function own(cause: string): Heading {
  return { actor: ACTOR, cause, commandId: null, commandExpiry: null };
}

/** The region's writer for one epoch. It decides on a state of its own, which runs ahead of the log. */
export class Writer {
  readonly outbox = new Outbox();
  readonly epoch: number;
  private readonly state: State;
  private readonly agenda: Agenda;
  private readonly liveness: Liveness;
  private readonly foreignHealth = new ForeignHealth();
  private readonly firstRequests = new Map<string, Current<Request>>();
  private readonly requests = new Map<string, Current<Request>>();
  /** The log's time at the takeover, and when that was. */
  private readonly inherited: { readonly timeMs: number; readonly atMs: number };
  private passesSinceCommand = 0;
  /** The last commit that answered a command and also reconciled its job. */
  private evaluatedIndex = -1;
  private collectAtMs: number;

  constructor(
    replica: State,
    private readonly settings: Settings,
    private readonly host: Host,
  ) {
    this.state = forkState(replica);
    this.epoch = replica.position.epoch;
    this.inherited = { timeMs: replica.position.timeMs, atMs: host.steadyMs() };
    this.agenda = new Agenda(this.state);
    this.liveness = new Liveness(settings.nodeTimeoutMs, host.steadyMs());
    this.collectAtMs = this.nextCollectionMs();
    if (this.state.position.index === 0) this.commit(own('founding'), FOUNDING, this.inputs());
    this.act('settings', () => declareAuthority(this.state, settings.authority ?? null));
    for (const key of allJobKeys(this.state)) this.agenda.mark(key, ROUTINE);
  }

  get isIdle(): boolean {
    return this.firstRequests.size + this.requests.size === 0 && this.agenda.isEmpty && this.outbox.isEmpty;
  }

  /** The only caller has its answer, and the passes that remain will seldom add to it. */
  get hasLoneAnswer(): boolean {
    const isLatest = this.passesSinceCommand === 0 && this.evaluatedIndex === this.state.position.index;
    return isLatest && this.firstRequests.size + this.requests.size === 0;
  }

  accept(request: Current<Request>): void {
    const queue = goesFirst(request) ? this.firstRequests : this.requests;
    if (queue.size < MAX_WAITING_REQUESTS) queue.set(request.id, request);
  }

  hear(nodeIds: readonly string[], api?: string): void {
    this.liveness.hearApi(nodeIds, this.host.steadyMs(), api);
  }

  /** Does what has fallen due by the clock. */
  tick(): void {
    this.agenda.ringAlarms(this.inputs().nowMs);
    if (this.outbox.isFull) return;
    this.act('node-silence', (inputs) => judgeSilence(this.state, this.liveness.silentNodes(this.state), inputs));
    this.act('foreign-health', (inputs) => this.foreignHealth.judge(this.state, inputs));
    this.forgetFlood();
    if (this.host.steadyMs() < this.collectAtMs) return;
    this.act('receipt-retention', (inputs) => forgetOldReceipts(this.state, inputs));
    const result = this.act('garbage-collection', (inputs) =>
      collectGarbage(this.state, this.settings.collectAfterMs, inputs),
    );
    if (!(result?.ok && result.more)) this.collectAtMs = this.nextCollectionMs();
  }

  /** Decides one command or reconciles one job. False if there is nothing that it can do now. */
  work(): boolean {
    if (this.outbox.isFull) return false;
    const queue = this.firstRequests.size > 0 ? this.firstRequests : this.requests;
    const [request] = queue.values();
    const next = request && this.passesSinceCommand >= PASSES_PER_COMMAND ? undefined : this.agenda.take();
    if (next) {
      this.passesSinceCommand += 1;
      this.look(next.key, next.cause);
    } else if (request) {
      this.passesSinceCommand = 0;
      queue.delete(request.id);
      this.answer(request);
    }
    return Boolean(next ?? request);
  }

  private forgetFlood(): void {
    const { answered } = this.state;
    const inputs = this.inputs();
    if (answered.size > MAX_EXPIRED_COMMANDS && answered.haveAllExpired(inputs.nowMs))
      this.commit(own('command-retention'), { result: { ok: true }, events: [] }, inputs);
  }

  private answer(request: Current<Request>): void {
    // The sender of a repeat reads the first answer from the log.
    if (this.state.answered.has(request.id)) return;
    const { id: commandId, actor, expiry, command, delivery } = request;
    const inputs = this.inputs();
    const untimely = refuseUntimely(request, inputs.nowMs);
    const commandExpiry = untimely ? inputs.nowMs + MAX_COMMAND_LIFE_MS : expiry;
    const heading = { actor, cause: command.type, commandId, commandExpiry };
    if (untimely) return this.commit(heading, { result: untimely, events: [] }, inputs);
    const passed = delivery && passOver(this.state, delivery);
    if (passed) return this.commit(heading, passed, inputs);
    const conclude = (decision: Decision): void =>
      this.commit(heading, delivery ? withReceipt(this.state, delivery, decision) : decision, inputs);
    try {
      const decision = decide(
        this.state,
        partOf(request, (whole) => whole.command),
        inputs,
      );
      conclude(decision);
      if (decision.result.ok && decision.result.evalId) this.evaluatedIndex = this.state.position.index;
      // Its first heartbeat may be a second away.
      const nodeId = registeredBy(command);
      if (nodeId !== null && decision.result.ok) this.liveness.hearNode(nodeId, this.host.steadyMs());
    } catch (thrown) {
      const error = this.fault(command.type, thrown);
      conclude({ result: refuse(codeOf(error), `${command.type} changed nothing: ${error.message}`), events: [] });
    }
  }

  private look(key: string, cause: Cause): void {
    const inputs = this.inputs();
    try {
      const pass = reconcile(this.state, key, cause, inputs);
      if (pass.events.length > 0) this.commit(own(cause.trigger), pass, inputs);
      this.agenda.setAlarm(key, pass.wakeAtMs);
    } catch (thrown) {
      const reason = `The job could not be scheduled: ${this.fault(`job ${key}`, thrown).message}`;
      this.act(cause.trigger, (later) => park(this.state, key, cause, reason, later));
    }
  }

  /** A decision of the writer's own, which is committed only if it changes something. */
  private act(cause: string, make: (inputs: Inputs) => Decision): Decision['result'] | undefined {
    const inputs = this.inputs();
    try {
      const decision = make(inputs);
      if (decision.events.length > 0) this.commit(own(cause), decision, inputs);
      return decision.result;
    } catch (thrown) {
      this.fault(cause, thrown);
      return undefined;
    }
  }

  /** Takes the commit in as its readers will, so that nothing reaches the log that could stop them. */
  private commit(heading: Heading, { result, events }: Decision, { nowMs }: Inputs): void {
    const index = this.state.position.index + 1;
    const text = encodeLogRecord(
      {
        type: 'commit',
        epoch: this.epoch,
        index,
        time: nowMs,
        ...heading,
        result,
        events: [...events],
      },
      formatLevelOf(this.state),
    );
    const bytes = Buffer.byteLength(text);
    if (bytes > MAX_COMMIT_BYTES)
      throw new CommitTooLarge(`its commit takes ${bytes} bytes; the limit is ${MAX_COMMIT_BYTES}`);
    const record = decodeLogRecord(text);
    const applied = follow(this.state, record);
    if (!applied) throw new Error(`The writer's own commit ${index} was fenced`);
    this.host.onDecoded?.(text, record, applied.changes);
    this.outbox.add(index, text, this.host.steadyMs());
    for (const [key, cause] of affectedJobs(this.state, applied.changes)) this.agenda.mark(key, cause);
  }

  private inputs(): Inputs {
    // If an earlier writer's clock was ahead, time must not stand still until this one has caught up.
    const inheritedMs = Math.floor(runOn(this.inherited.timeMs, this.host.steadyMs() - this.inherited.atMs));
    const nowMs = Math.max(this.host.wallMs(), this.state.position.timeMs, inheritedMs);
    const graceLeftMs = this.liveness.graceLeftMs(this.host.steadyMs());
    return { nowMs, newId: () => this.host.newId(), graceUntilMs: graceLeftMs > 0 ? nowMs + graceLeftMs : 0 };
  }

  private nextCollectionMs(): number {
    return this.host.steadyMs() + Math.min(this.settings.collectAfterMs, MAX_COLLECT_INTERVAL_MS);
  }

  private fault(subject: string, thrown: unknown): Error {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    this.host.onFault(subject, error);
    return error;
  }
}
