import { encodeLogRecord, type Current, type Request, type Signal, type State } from '#libs/domain';
import type { Host, Settings } from './host.js';
import { Writer } from './writer.js';

export const TICK_MS = 250;
const HEARTBEAT_MS = 750;
/** A standby takes over after this much silence. Only speed depends on it: safety rests on fencing. */
const WRITER_SILENCE_MS = 3000;
const BID_AGAIN_MS = 1000;
/** Requests that arrive between a bid and reading it back are kept for the new writer. */
const MAX_EARLY_REQUESTS = 1000;

interface Candidate {
  readonly name: 'candidate';
  readonly replaces: number;
  readonly nonce: string;
  readonly early: Current<Request>[];
  bidAtMs: number;
}

type Role = { readonly name: 'standby' } | Candidate | { readonly name: 'writer'; readonly writer: Writer };

/**
 * One reconciler, as standby, candidate or writer. It does no I/O: its owner feeds it what arrives, calls `tick` and
 * `work`, and appends what `takeBatch` and `takeSignal` give.
 */
export class Member {
  private role: Role = { name: 'standby' };
  private seen: State['position'];
  private writerHeardAtMs: number;
  private heartbeatAtMs = -Infinity;
  private appending = false;

  constructor(
    private readonly replica: State,
    private readonly settings: Settings,
    private readonly host: Host,
  ) {
    this.seen = replica.position;
    this.writerHeardAtMs = host.steadyMs();
    const { writer } = replica.position;
    if (writer === null || writer.instance === settings.instance) this.stand();
  }

  get leads(): boolean {
    return this.role.name === 'writer';
  }

  /** Nothing is waiting to be decided or read back. */
  get isIdle(): boolean {
    return this.role.name === 'writer' ? this.role.writer.isIdle : this.role.name === 'standby';
  }

  /** Its batch should go out before it does more work. */
  get hasUrgentBatch(): boolean {
    return !this.appending && this.role.name === 'writer' && this.role.writer.hasLoneAnswer;
  }

  /** Call after the replica has taken in records. */
  observe(): void {
    const { role, replica } = this;
    const { position } = replica;
    if (position.index !== this.seen.index || position.epoch !== this.seen.epoch)
      this.writerHeardAtMs = this.host.steadyMs();
    this.seen = position;
    if (role.name === 'writer') {
      if (position.epoch === role.writer.epoch) role.writer.outbox.readBack(position.index);
      else this.role = { name: 'standby' };
    } else if (role.name === 'candidate' && position.epoch !== role.replaces) {
      this.role = position.writer?.nonce === role.nonce ? this.lead(role) : { name: 'standby' };
    }
  }

  onRequest(request: Current<Request>): void {
    const { role } = this;
    if (role.name === 'writer') role.writer.accept(request);
    else if (role.name === 'candidate' && role.early.length < MAX_EARLY_REQUESTS) role.early.push(request);
  }

  onSignal(signal: Signal): void {
    if (signal.type === 'NodesHeard') {
      if (this.role.name === 'writer') this.role.writer.hear(signal.nodeIds, signal.api);
    } else if ('epoch' in signal && signal.epoch === this.replica.position.epoch) {
      this.writerHeardAtMs = this.host.steadyMs();
      if (signal.type === 'WriterResigned' && this.role.name === 'standby') this.stand();
    }
  }

  /** Call every `TICK_MS`. */
  tick(): void {
    if (this.role.name === 'writer') this.role.writer.tick();
    else if (this.role.name === 'standby' && this.host.steadyMs() - this.writerHeardAtMs > WRITER_SILENCE_MS)
      this.stand();
  }

  /** Does one piece of work. False if there is none. */
  work(): boolean {
    return this.role.name === 'writer' && this.role.writer.work();
  }

  /** The next records for `events`, if any are due. One append is in flight at a time: report its end to `appended`. */
  takeBatch(): string[] | null {
    if (this.appending) return null;
    const batch = this.recordsDue(this.host.steadyMs());
    this.appending = batch.length > 0;
    return this.appending ? batch : null;
  }

  appended(ok: boolean): void {
    this.appending = false;
    if (!ok && this.role.name === 'writer') this.role.writer.outbox.appendFailed(this.host.steadyMs());
  }

  /** A writer that cannot append stops its heartbeat, so that a standby may try. */
  takeSignal(): Signal | null {
    const nowMs = this.host.steadyMs();
    if (this.role.name !== 'writer' || nowMs - this.heartbeatAtMs < HEARTBEAT_MS) return null;
    const { outbox, epoch } = this.role.writer;
    if (outbox.oldestWaitMs(nowMs) > WRITER_SILENCE_MS) return null;
    this.heartbeatAtMs = nowMs;
    return { type: 'WriterAlive', epoch };
  }

  /** Gives up writing. The signal, if there is one, lets a standby take over at once. */
  resign(): Signal | null {
    const { role } = this;
    this.role = { name: 'standby' };
    return role.name === 'writer' ? { type: 'WriterResigned', epoch: role.writer.epoch } : null;
  }

  private recordsDue(nowMs: number): string[] {
    const { role } = this;
    if (role.name === 'writer') return role.writer.outbox.takeBatch(nowMs);
    if (role.name === 'standby' || nowMs < role.bidAtMs) return [];
    role.bidAtMs = nowMs + BID_AGAIN_MS;
    return [
      encodeLogRecord({
        type: 'takeover',
        replaces: role.replaces,
        instance: this.settings.instance,
        nonce: role.nonce,
      }),
    ];
  }

  private stand(): void {
    const replaces = this.replica.position.epoch;
    this.role = { name: 'candidate', replaces, nonce: this.host.newId(), early: [], bidAtMs: -Infinity };
  }

  private lead({ early }: Candidate): Role {
    const writer = new Writer(this.replica, this.settings, this.host);
    for (const request of early) writer.accept(request);
    return { name: 'writer', writer };
  }
}
