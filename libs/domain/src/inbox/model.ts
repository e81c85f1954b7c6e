import { z } from 'zod';
import { MAX_REPORT_TEXT, taskStateSchema } from '../allocation/report.js';
import { nodeProfileSchema } from '../node/model.js';
import { id, instant, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

const spot = z.object({ partition: whole, offset: whole });
/** Where a message lies in the inbox topic. */
export type Spot = z.infer<typeof spot>;

/** What became of one message. Every replica holds many, so it has nothing that a repeat brings along itself. */
export const receiptSchema = z.object({
  /** A hash of the message's source and id. */
  key: id,
  index: whole,
  timeMs: instant,
  /** Absent if it was accepted. */
  error: z.string().optional(),
  warnings: z.string().optional(),
  /** The job that a dispatch made. */
  createdId: id.optional(),
  /** Of a refused message that came through the topic. */
  spot: spot.optional(),
});
export type Receipt = z.infer<typeof receiptSchema>;

const progress = {
  /** Kafka's id for the topic. Offsets mean nothing in a topic that was made again under the same name. */
  topicId: z.string(),
  /** Names one delivery, so that the next can say which it follows. */
  mark: id,
};

/** How far the log has consumed the inbox topic. */
export const inboxPositionSchema = z.object({
  ...progress,
  partitions: z.array(z.object({ partition: whole, consumedBefore: whole, answeredBefore: whole })),
});
export type InboxPosition = z.infer<typeof inboxPositionSchema>;

/** Every message before `answeredBefore` has its receipt on the receipts topic. */
const place = spot.extend({ ...progress, answeredBefore: whole });
export type Place = z.infer<typeof place>;

const message = { key: id, source: id, messageId: id, warnings: z.string().optional() };

/** Goes with a command that a message asked for. */
export const deliverySchema = z.object({
  ...message,
  /** Null over HTTP. It counts only straight after the delivery marked `after`, which keeps the topic's order. */
  turn: z.object({ after: id.nullable(), place }).nullable(),
});
export type Delivery = z.infer<typeof deliverySchema>;

const foreignReport = z.object({
  allocId: id,
  /** The node that it claims to be about, if it says. */
  nodeId: id.nullable(),
  /** Null leaves it as it is. */
  status: z.enum(['pending', 'running', 'complete', 'failed']).nullable(),
  description: z.string().max(MAX_REPORT_TEXT),
  healthy: z.boolean().nullable(),
  tasks: z.array(taskStateSchema).nullable(),
});
/** What a foreign node says of an allocation. */
export type ForeignReport = z.infer<typeof foreignReport>;

export const inboxCommands = [
  // For a message whose fate was settled before the writer: it was malformed, or another region acted on it.
  record('AnswerMessage', 1, { error: z.string().nullable(), createdId: id.optional() }),
  record('RegisterForeignNode', 1, { nodeId: id, profile: nodeProfileSchema, eligible: z.boolean() }),
  record('ReviveForeignNode', 1, { nodeId: id }),
  record('ReportForeignAllocations', 1, { reports: z.array(foreignReport) }),
];
export type InboxCommand = ValueOf<typeof inboxCommands>;

export const inboxEvents = [
  record('MessageReceived', 1, {
    ...message,
    createdId: id.optional(),
    error: z.string().optional(),
    spot: spot.optional(),
  }),
  record('InboxAdvanced', 1, { place }),
  record('ReceiptsForgotten', 1, { throughIndex: whole }),
];
export type InboxEvent = ValueOf<typeof inboxEvents>;
