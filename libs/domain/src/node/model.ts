import { z } from 'zod';
import { drainSchema, lastDrainSchema } from '../drain/model.js';
import { resourcesSchema } from '../resources/resources.js';
import { id, indexes, instant, labels } from '../schema/fields.js';
import { document, type History } from '../schema/versioned.js';
import { nodeUpcasters } from './upcast.js';

/** Versions 1 to 3 are Nomad's. */
export const NODE_VERSION = 4;
const history: History = { type: 'node', version: NODE_VERSION, upcasters: nodeUpcasters };

const port = z.number().int().min(1).max(65_535);

const profile = z.object({
  v: z.literal(NODE_VERSION),
  name: id,
  datacenter: id,
  pool: id,
  nodeClass: z.string(),
  address: id,
  /** The same for nodes that share a network stack, and so must not share a dynamic port. */
  hostId: id,
  agentVersion: z.string(),
  /** Set on a machine that the provisioner made. */
  memberId: id.nullable().default(null),
  attributes: labels,
  meta: labels,
  drivers: z.array(id),
  /** Whether it can give a group a network namespace of its own. */
  bridge: z.boolean(),
  hostVolumes: z.array(z.object({ name: id, path: id, readOnly: z.boolean() })),
  resources: resourcesSchema,
  reserved: resourcesSchema,
  dynamicPorts: z.object({ min: port, max: port }),
});

/** What a node says of itself when it registers. */
export const nodeProfileSchema = document(history, profile);
export type NodeProfile = z.infer<typeof nodeProfileSchema>;

export const nodeStatusSchema = z.enum(['initializing', 'ready', 'disconnected', 'down']);
export type NodeStatus = z.infer<typeof nodeStatusSchema>;

const notice = z.object({
  subsystem: z.enum(['Cluster', 'Drain']),
  message: z.string(),
  details: labels,
  timeMs: instant,
  index: z.number(),
});
/** A line of `nomad node status`'s "Node Events". */
export type NodeNotice = z.infer<typeof notice>;

export const nodeSchema = document(
  history,
  profile.extend({
    id,
    secretHash: id,
    status: nodeStatusSchema,
    statusSinceMs: instant,
    eligible: z.boolean(),
    drain: drainSchema.nullable(),
    lastDrain: lastDrainSchema.nullable(),
    notices: z.array(notice),
    ...indexes,
  }),
);
export type Node = z.infer<typeof nodeSchema>;

/** As far as the log knows, its agent is connected. */
export function isInTouch({ status }: Node): boolean {
  return status === 'ready' || status === 'initializing';
}

/** In the meta of a drain that the node's agent is to undo. A later word on the node's eligibility removes it. */
export const ELIGIBLE_AT_START = 'eligible_at_start';

export function drainedItself({ eligible, lastDrain }: Node): boolean {
  return !eligible && lastDrain?.meta[ELIGIBLE_AT_START] === 'true';
}

export function takesWork(node: Node): boolean {
  return node.status === 'ready' && node.eligible;
}
