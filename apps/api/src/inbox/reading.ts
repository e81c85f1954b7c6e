import type { Logger } from 'pino';
import { decodeBookmark, DecodeError, encodeBookmark, inboxPositionOf, type Bookmark, type Spot } from '#libs/domain';
import type { Letter, Mailbox, Parcel, RegionLog, Reply, Survey } from '#libs/log';
import { Chain } from './chain.js';
import type { Clerk } from './clerk.js';
import { binaryAttributes, garbage, readMessage, type Garbage, type Message } from './cloud-event.js';
import { HEARTBEAT } from './message-types.js';
import type { Pulse } from './pulses.js';
import { receiptEvent, type Verdict } from './receipt.js';
import { resume, type Resumption } from './resume.js';

/** How much is sent to the writer before its receipts are published. It leaves the sender room for other writes. */
const WINDOW = { letters: 256, bytes: 2 * 1024 * 1024 };
/** Of a record's own key, which a receipt is given when its message has no id. */
const MAX_KEY_BYTES = 1024;
/** A transaction that outlasts this many fetches, some seconds, is worth a warning. */
const HELD_UP_FETCHES = 5;

export interface Parts {
  readonly log: RegionLog;
  readonly mailbox: Mailbox;
  readonly clerk: Clerk;
  readonly logger: Logger;
}

function* windowsOf({ partition, letters, next }: Parcel): Iterable<Parcel> {
  let [start, bytes] = [0, 0];
  for (const [at, { value }] of letters.entries()) {
    bytes += value?.length ?? 0;
    const following = letters[at + 1];
    if (following && at + 1 - start < WINDOW.letters && bytes < WINDOW.bytes) continue;
    yield { partition, letters: letters.slice(start, at + 1), next: following?.offset ?? next };
    [start, bytes] = [at + 1, 0];
  }
}

function messageIn({ value, headers, unreadable }: Letter): Message | Garbage {
  if (unreadable !== undefined) return garbage(unreadable);
  const attributes = binaryAttributes([...headers].map(([name, content]) => [name, content.toString()]));
  return readMessage(value ?? Buffer.alloc(0), attributes);
}

async function lastBookmark({ mailbox, logger }: Parts): Promise<Bookmark | undefined> {
  const text = await mailbox.lastBookmark();
  try {
    return text === null ? undefined : decodeBookmark(text);
  } catch (error) {
    if (!(error instanceof DecodeError)) throw error;
    logger.warn({ reason: error.message }, 'Passing over a bookmark of the receipts topic');
    return undefined;
  }
}

/** One unbroken reading of the inbox topic. After any fault, the next begins from what the log and the receipts say. */
export class Reading {
  private readonly answeredBefore: number[];
  private readonly heldUpFetches = new Map<number, number>();

  private constructor(
    private readonly parts: Parts,
    private readonly survey: Survey,
    private readonly starts: readonly Resumption[],
    private readonly chain: Chain,
    private readonly signal: AbortSignal,
  ) {
    this.answeredBefore = starts.map(({ from }) => from);
  }

  static async begin(parts: Parts, signal: AbortSignal): Promise<Reading> {
    const { log, mailbox, clerk, logger } = parts;
    await mailbox.provision();
    await log.caughtUp();
    const [position, chain] = [inboxPositionOf(log.state), new Chain(clerk, log.state)];
    // The survey comes last, so that neither of the others can be ahead of it.
    const bookmark = await lastBookmark(parts);
    const survey = await mailbox.survey();
    const { partitions, surprises } = resume(survey, position, bookmark);
    for (const reason of surprises) logger.warn({ reason }, 'Reading the inbox from its start');
    return new Reading(parts, survey, partitions, chain, signal);
  }

  async run(onProgress: () => void): Promise<void> {
    for (const [partition, { first }] of this.survey.partitions.entries()) await this.reportLoss(partition, first);
    for await (const parcel of this.parts.mailbox.read(this.survey, [...this.answeredBefore], this.signal)) {
      // A job takes its namespace's default pool from the replica.
      if (parcel.letters.length > 0) await this.parts.log.caughtUp();
      for (const window of windowsOf(parcel)) await this.answer(window);
      this.answeredBefore[parcel.partition] = parcel.next;
      this.noteHoldUp(parcel);
      onProgress();
    }
  }

  private noteHoldUp({ partition, next: offset, isHeldUp }: Parcel): void {
    const fetches = isHeldUp ? (this.heldUpFetches.get(partition) ?? 0) + 1 : 0;
    this.heldUpFetches.set(partition, fetches);
    if (fetches === HELD_UP_FETCHES)
      this.parts.logger.warn({ partition, offset }, 'An open transaction holds up the inbox');
  }

  private async reportLoss(partition: number, first: number): Promise<void> {
    const { from = 0, consumedBefore = 0 } = this.starts[partition] ?? {};
    const offset = Math.max(from, consumedBefore);
    if (offset < first) {
      const unreadable = `Kafka deleted offsets ${offset} to ${first - 1} before they were answered. Send their messages again.`;
      this.parts.logger.error({ partition, reason: unreadable }, 'Messages of the inbox were lost');
      const notice = { offset, key: null, value: null, headers: new Map(), unreadable };
      await this.answer({ partition, letters: [notice], next: first });
    }
    this.answeredBefore[partition] = Math.max(from, first);
  }

  private async answer({ partition, letters, next }: Parcel): Promise<void> {
    const { clerk, mailbox } = this.parts;
    const pulses: Pulse[] = [];
    const replies: (() => Reply[])[] = [];
    for (const letter of letters) {
      this.signal.throwIfAborted();
      const [message, spot] = [messageIn(letter), { partition, offset: letter.offset }];
      const verdict = message.identity
        ? await this.take(message, spot, pulses)
        : { index: 0, error: message.error, spot };
      replies.push(() => this.replyTo(letter, message, spot, verdict));
    }
    await Promise.all([this.chain.settle(), clerk.takePulses(pulses)]);
    this.signal.throwIfAborted();
    const answeredBefore = this.answeredBefore.with(partition, next);
    const bookmark = encodeBookmark({ type: 'inbox-bookmark', topicId: this.survey.topicId, answeredBefore });
    await mailbox.publish(
      replies.flatMap((reply) => reply()),
      bookmark,
    );
    this.answeredBefore[partition] = next;
  }

  /** Returns a verdict only if the log will not hold one. */
  private async take(message: Message, spot: Spot, pulses: Pulse[]): Promise<Verdict | undefined> {
    const { chain, signal, parts } = this;
    const { identity } = message;
    if (chain.carries(identity) || parts.clerk.recall(identity)) return undefined;
    const isConsumed = spot.offset < (this.starts[spot.partition]?.consumedBefore ?? 0);
    if (isConsumed && !(typeof message.type === 'string' && message.type.startsWith(HEARTBEAT))) return undefined;

    const step = await parts.clerk.prepare(message, {
      settle: chain.settle,
      via: [],
      signal,
      canRetry: false,
      isConsumed,
    });
    if ('verdict' in step) {
      const verdict = { ...step.verdict, spot };
      pulses.push({ ...step, verdict });
      return verdict;
    }
    const answeredBefore = this.answeredBefore[spot.partition] ?? 0;
    chain.send(identity, step, { ...spot, topicId: this.survey.topicId, answeredBefore });
    return undefined;
  }

  private replyTo({ key }: Letter, message: Message | Garbage, spot: Spot, given: Verdict | undefined): Reply[] {
    const { clerk, log, logger } = this.parts;
    const verdict = given ?? (message.identity ? clerk.recall(message.identity) : undefined);
    if (!verdict) {
      logger.warn({ ...spot, ...message.identity }, 'A message was answered so long ago that its receipt is forgotten');
      return [];
    }
    const receipt = receiptEvent(
      log.region,
      message,
      verdict,
      `${this.survey.topicId}:${spot.partition}:${spot.offset}`,
    );
    const ownKey = key?.toString('utf8', 0, MAX_KEY_BYTES);
    return [{ key: receipt.subject ?? (ownKey || receipt.id), value: JSON.stringify(receipt) }];
  }
}
