import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Receipt } from '#libs/domain';
import { SPEC_VERSION, type Garbage, type Message } from './cloud-event.js';

export const RECEIPT_TYPE = 'drover.receipt';

export const receiptEventSchema = z.object({
  specversion: z.literal(SPEC_VERSION),
  type: z.literal(RECEIPT_TYPE),
  source: z.string().describe("`/drover/REGION/inbox/`, and then the message's source, percent-encoded."),
  id: z.string().describe("The message's id. For garbage, one that Drover makes up."),
  subject: z.string().optional().describe("The message's id."),
  time: z.iso.datetime().optional().describe('Of the commit.'),
  datacontenttype: z.literal('application/json'),
  data: z.object({
    Status: z.enum(['accepted', 'refused']),
    Index: z.int().describe('Of the commit that answered the message. Zero for a refusal that made none.'),
    Error: z.string().describe('Empty if it was accepted.'),
    Warnings: z.string().optional(),
    DispatchedJobID: z.string().optional(),
    Partition: z.int().optional().describe('Of a refused message in the inbox topic.'),
    Offset: z.int().optional().describe('Of a refused message in the inbox topic.'),
  }),
});
export type ReceiptEvent = z.infer<typeof receiptEventSchema>;

/** What became of a message. It has a time if the log remembers it. */
export type Verdict = Omit<Receipt, 'key' | 'timeMs'> & { readonly timeMs?: number };

function dataOf({ index, error, warnings, createdId, spot }: Verdict): ReceiptEvent['data'] {
  if (error === undefined) {
    const extras = { ...(warnings && { Warnings: warnings }), ...(createdId && { DispatchedJobID: createdId }) };
    return { Status: 'accepted', Index: index, Error: '', ...extras };
  }
  if (!spot) return { Status: 'refused', Index: index, Error: error };
  const { partition, offset } = spot;
  const where = `offset ${offset}${partition === 0 ? '' : ` of partition ${partition}`}`;
  return { Status: 'refused', Index: index, Error: `At ${where}: ${error}`, Partition: partition, Offset: offset };
}

/** The same message and verdict always give the same receipt. `fallbackId` is for a message with no source and id. */
export function receiptEvent(
  region: string,
  message: Message | Garbage,
  verdict: Verdict,
  fallbackId: string = randomUUID(),
): ReceiptEvent {
  const { identity } = message;
  const subject = identity ? identity.messageId : message.messageId;
  return {
    specversion: SPEC_VERSION,
    type: RECEIPT_TYPE,
    source: `/drover/${region}/inbox/${encodeURIComponent(identity?.source ?? '')}`,
    id: identity?.messageId ?? fallbackId,
    ...(subject !== undefined && { subject }),
    ...(verdict.timeMs !== undefined && { time: new Date(verdict.timeMs).toISOString() }),
    datacontenttype: 'application/json',
    data: dataOf(verdict),
  };
}
