import {
  allocationReportSchema,
  assignmentSchema,
  family,
  jobDocumentSchema,
  nodeProfileSchema,
  record,
  storeStatusSchema,
  type ValueOf,
} from '#libs/domain';
import { z } from 'zod';
import { callSchema, outcomeSchema } from './calls.js';
import { logMarkSchema } from './log-mark.js';
import { questionSchema, replySchema } from './questions.js';

const whole = z.number().int().nonnegative();
const reports = z.array(allocationReportSchema);
const heartbeat = record('Heartbeat', 1, {});

const agentKinds = [
  // The first message. The full list of assignments answers it, and acknowledges its reports.
  record('Hello', 1, {
    nodeId: z.guid(),
    secret: z.string().min(1).max(256),
    /** An access token's secret, which a node needs in order to join where ACLs are on. */
    token: z.string().optional(),
    profile: nodeProfileSchema,
    reports,
    seen: logMarkSchema.nullable(),
    /** Null from a node that keeps none, which no upgrade waits for. */
    store: storeStatusSchema.nullable().default(null),
  }),
  heartbeat,
  // One batch at a time: the next follows `ReportsRecorded`.
  record('Reports', 1, { reports }),
  record('Answer', 1, { callId: whole, outcome: outcomeSchema }),
  record('Question', 1, { questionId: whole, allocId: z.string(), question: questionSchema }),
  record('QuestionWithdrawn', 1, { questionId: whole }),
  record('StoreRewritten', 1, { store: storeStatusSchema }),
];
export const agentMessages = family('message from an agent', agentKinds);
export type AgentMessage = ValueOf<typeof agentKinds>;
export type Hello = Extract<AgentMessage, { type: 'Hello' }>;

const gatewayKinds = [
  heartbeat,
  // Precedes the first assignment that names it, once per connection until it is released.
  record('JobVersion', 1, { key: z.string(), job: jobDocumentSchema }),
  record('Assignments', 1, {
    mark: logMarkSchema,
    /** Whether this is the node's whole list, or only what changed. */
    full: z.boolean(),
    assignments: z.array(assignmentSchema),
    /** Allocations that the log has dropped. */
    removedIds: z.array(z.string()),
    /** Job versions that no assignment names any more. */
    releasedKeys: z.array(z.string()),
  }),
  record('ReportsRecorded', 1, {}),
  record('Call', 1, { callId: whole, allocId: z.string(), call: callSchema }),
  record('Reply', 1, { questionId: whole, reply: replySchema }),
  // Precedes all that is sent at that level. `StoreRewritten` answers it.
  record('Upgrade', 1, { level: whole, begunIndex: whole }),
  // Final: dialling again would not help.
  record('Refused', 1, { reason: z.string() }),
];
export const gatewayMessages = family('message from the API', gatewayKinds);
export type GatewayMessage = ValueOf<typeof gatewayKinds>;
export type Assignments = Extract<GatewayMessage, { type: 'Assignments' }>;
