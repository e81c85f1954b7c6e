import { randomUUID } from 'node:crypto';
import {
  clipRemark,
  DecodeError,
  decodeRequest,
  encodeRequest,
  formatLevelOf,
  goesFirst,
  LevelTooLow,
  refuse,
  type Applied,
  type Command,
  type Delivery,
  type LogRecord,
  type Refusal,
  type Request,
  type Result,
} from '#libs/domain';
import { asError, LogUnavailable, OutcomeUnknown, TooManyCommands } from '../errors.js';
import { MAX_RECORD_BYTES, type Topics } from '../topics/topics.js';
import { deferred, type Deferred } from '../waiting.js';
import type { RegionClock } from './region-clock.js';
import type { Replica } from './replica.js';

/** Outlasts a takeover and a broker's restart. */
export const ANSWER_TIMEOUT_MS = 20_000;
/** Longer than the wait, so that a command is not dropped as expired while its sender still hopes. */
const COMMAND_LIFE_MS = 30_000;
const REPEAT_MS = 1_000;
/** More than a writer answers in a few seconds. Past either, callers are better told to back off. */
export const MAX_UNANSWERED = { commands: 10_000, bytes: 32 * 1024 * 1024 };
/** Agents' commands may fill this many times as much, so others never crowd them out. */
const AGENTS_ROOM = 2;

export interface Outcome {
  /** Of the commit that answered. For a command that was refused without being sent, the replica's index. */
  readonly index: number;
  readonly result: Result;
}

interface Unanswered {
  readonly id: string;
  readonly text: string;
  readonly bytes: number;
  readonly expiry: number;
  /** Null if the command had expired when the writer came to it. */
  readonly outcome: Deferred<Outcome | null>;
  readonly repeat: NodeJS.Timeout;
  readonly deadline: NodeJS.Timeout;
}

/** Sends commands to the writer, and reads their answers from the replica. */
export class Sender {
  private readonly unanswered = new Map<string, Unanswered>();
  private unansweredBytes = 0;
  private readonly outbox = new Set<Unanswered>();
  private flushing = false;
  private lastFailure: string | null = null;

  constructor(
    private readonly topics: Topics,
    private readonly replica: Replica,
    private readonly clock: RegionClock,
    private readonly timeoutMs: number,
  ) {
    replica.onRecord((applied, record) => this.observe(applied, record));
    replica.stopped.addEventListener('abort', () => {
      for (const request of this.unanswered.values()) this.giveUp(request, asError(replica.stopped.reason).message);
    });
  }

  async send(command: Command, actor: string, delivery?: Delivery, id: string = randomUUID()): Promise<Outcome> {
    const deadlineMs = performance.now() + this.timeoutMs;
    for (let tries = 1; ; tries++) {
      // A command that expired can never take effect, and its refusal has told the writer's time, so it may go again.
      const outcome = await this.attempt(tries === 1 ? id : `${id}.${tries}`, command, actor, delivery, deadlineMs);
      if (outcome) return outcome;
    }
  }

  private async attempt(
    id: string,
    command: Command,
    actor: string,
    delivery: Delivery | undefined,
    deadlineMs: number,
  ): Promise<Outcome | null> {
    this.replica.stopped.throwIfAborted();
    if (this.topics.writeFailure) throw new LogUnavailable(`Nothing was changed. ${this.topics.writeFailure}`);
    const { state } = this.replica.cursor;
    const { index } = state.position;
    const expiry = this.clock.nowMs() + COMMAND_LIFE_MS;
    const encoded = encode({ type: 'request', id, expiry, actor, command, delivery }, formatLevelOf(state));
    if (!encoded.ok) {
      if (!delivery || command.type === 'AnswerMessage') return { index, result: encoded };
      // A message gets its receipt whatever is wrong with it.
      return this.send({ type: 'AnswerMessage', error: clipRemark(encoded.message) }, actor, delivery, id);
    }
    const { text, bytes } = encoded;
    const room = goesFirst({ command, delivery }) ? AGENTS_ROOM : 1;
    if (
      this.unanswered.size >= room * MAX_UNANSWERED.commands ||
      this.unansweredBytes + bytes > room * MAX_UNANSWERED.bytes
    ) {
      throw new TooManyCommands(`${this.unanswered.size} writes are awaiting their answers. Try again shortly.`);
    }

    const repeat = setInterval(() => this.post(request), REPEAT_MS);
    const deadline = setTimeout(
      () => this.giveUp(request, this.silence()),
      Math.max(0, deadlineMs - performance.now()),
    );
    const request: Unanswered = { id, text, bytes, expiry, outcome: deferred(), repeat, deadline };
    this.unanswered.set(id, request);
    this.unansweredBytes += bytes;
    this.post(request);
    return request.outcome.promise;
  }

  private observe(applied: Applied | null, record: LogRecord): void {
    if (applied?.commit.commandId) {
      const { commandId, index, result, time } = applied.commit;
      const request = this.unanswered.get(commandId);
      if (request) this.forget(request).resolve(!result.ok && time > request.expiry ? null : { index, result });
    } else if (record.type === 'takeover' && record.nonce === this.replica.cursor.state.position.writer?.nonce) {
      for (const request of this.unanswered.values()) this.post(request);
    }
  }

  private post(request: Unanswered): void {
    this.outbox.add(request);
    if (this.flushing) return;
    this.flushing = true;
    queueMicrotask(() => void this.flush());
  }

  private async flush(): Promise<void> {
    while (this.outbox.size > 0) {
      const texts = [...this.outbox].map((request) => request.text);
      this.outbox.clear();
      // A failed append is made up for by the next repeat.
      this.lastFailure = await this.topics.append('commands', texts).then(
        () => null,
        (error: unknown) => asError(error).message,
      );
    }
    this.flushing = false;
  }

  private silence(): string {
    const cause = this.lastFailure ?? this.topics.writeFailure ?? 'Check that a reconciler is running.';
    return `No answer came in ${this.timeoutMs / 1000} s. ${cause}`;
  }

  private giveUp(request: Unanswered, why: string): void {
    this.forget(request).reject(new OutcomeUnknown(`The write may or may not have taken effect. ${why}`));
  }

  private forget(request: Unanswered): Unanswered['outcome'] {
    clearInterval(request.repeat);
    clearTimeout(request.deadline);
    this.unanswered.delete(request.id);
    this.unansweredBytes -= request.bytes;
    this.outbox.delete(request);
    return request.outcome;
  }
}

/** Refuses what the writer could never answer, since its sender would wait in vain. */
function encode(request: Request, level: number): { ok: true; text: string; bytes: number } | Refusal {
  try {
    const text = encodeRequest(request, level);
    const bytes = Buffer.byteLength(text);
    if (bytes > MAX_RECORD_BYTES) {
      return refuse('too-large', `The request takes ${bytes} bytes, and the most is ${MAX_RECORD_BYTES}.`);
    }
    // Reports, the bulk of all commands, were decoded as they came from the agents.
    if (request.command.type !== 'ReportAllocations') decodeRequest(text);
    return { ok: true, text, bytes };
  } catch (error) {
    if (error instanceof DecodeError) return refuse('invalid', error.message);
    if (error instanceof LevelTooLow) return refuse('conflict', error.message);
    throw error;
  }
}
