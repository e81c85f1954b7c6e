import { ONLY } from '../region/model.js';
import type { Decision, Inputs } from '../state/draft.js';
import type { DomainEvent } from '../state/events.js';
import { DONE, refuse } from '../state/result.js';
import type { State } from '../state/state.js';
import type { Delivery, InboxPosition } from './model.js';

const HOUR_MS = 3_600_000;
/** How long a repeat is known for one, and how long the inbox and receipts topics keep a record. */
export const RECEIPT_RETENTION_MS = 7 * 24 * HOUR_MS;
/** The newest that are kept, whatever their number: about 20 MB in each replica. */
export const KEPT_RECEIPTS = 100_000;
/** Forgetting looks at every receipt, so it waits until there are this many too many, or some are this overdue. */
const FORGET_SLACK = { receipts: 10_000, ms: HOUR_MS };
/** A receipt's error or warnings stay in every replica's memory. */
const MAX_REMARK_LENGTH = 1024;

export function inboxPositionOf(state: State): InboxPosition | undefined {
  return state.inboxPosition.get(ONLY);
}

export function clipRemark(text: string): string {
  return text.length > MAX_REMARK_LENGTH ? `${text.slice(0, MAX_REMARK_LENGTH - 3)}...` : text;
}

function advance({ turn }: Delivery): DomainEvent[] {
  return turn ? [{ type: 'InboxAdvanced', place: turn.place }] : [];
}

/** The decision on a delivery whose command must not run, because it is out of turn or a repeat. Otherwise null. */
export function passOver(state: State, delivery: Delivery): Decision | null {
  if (delivery.turn && delivery.turn.after !== (inboxPositionOf(state)?.mark ?? null)) {
    return { result: refuse('conflict', 'The message came out of turn, and will be read again.'), events: [] };
  }
  return state.receipts.get(delivery.key) ? { result: DONE, events: advance(delivery) } : null;
}

/** Puts the receipt and the consumed offset in the commit of the effect, or of the refusal. */
export function withReceipt(state: State, delivery: Delivery, { result, events }: Decision): Decision {
  const { key, source, messageId, warnings, turn } = delivery;
  const spot = turn ? { partition: turn.place.partition, offset: turn.place.offset } : undefined;
  const remarks = result.ok ? { warnings, createdId: result.createdId } : { error: clipRemark(result.message), spot };
  const received: DomainEvent = { type: 'MessageReceived', key, source, messageId, ...remarks };
  return { result, events: [...events, ...makeRoom(state), received, ...advance(delivery)] };
}

function makeRoom({ receipts }: State): DomainEvent[] {
  if (receipts.size < KEPT_RECEIPTS + FORGET_SLACK.receipts) return [];
  const indexes = Float64Array.from(receipts.all(), ({ index }) => index).sort();
  return [{ type: 'ReceiptsForgotten', throughIndex: indexes.at(-KEPT_RECEIPTS - 1) ?? 0 }];
}

export function forgetOldReceipts(state: State, { nowMs }: Inputs): Decision {
  const expiredMs = nowMs - RECEIPT_RETENTION_MS;
  const expired = state.receipts.all().filter(({ timeMs }) => timeMs < expiredMs);
  if (!expired.some(({ timeMs }) => timeMs < expiredMs - FORGET_SLACK.ms)) return { result: DONE, events: [] };
  const throughIndex = expired.reduce((newest, { index }) => Math.max(newest, index), 0);
  return { result: DONE, events: [{ type: 'ReceiptsForgotten', throughIndex }] };
}
