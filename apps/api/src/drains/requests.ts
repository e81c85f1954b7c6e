import { z } from 'zod';
import { inPool, lenient, nsToMs, type CommandOf, type DrainSpec, type Node, type State } from '#libs/domain';
import { compileFilter } from '../access/index.js';
import { badRequest, found, quote, type Asked } from '../http/index.js';
import { nodeShape } from '../nodes/shape.js';
import { checkSame, flag, labels, names, text, whole } from '../wire/fields.js';

/** People write years to mean "never". A century still fits a client's 64 bits. */
const MAX_DEADLINE_NS = 100 * 365 * 24 * 3600 * 1e9;
/** What the CLI sends for `-force`. */
const FORCE: DrainSpec = { deadlineMs: -1000, ignoreSystemJobs: false };
/** For a request that gives no spec: nothing is ever stopped against its budget. */
const NO_DEADLINE: DrainSpec = { deadlineMs: 0, ignoreSystemJobs: false };

const DrainSpecField = lenient({
  Deadline: z.number().max(MAX_DEADLINE_NS, 'is in nanoseconds, and at most 100 years').default(0),
  IgnoreSystemJobs: flag,
})
  .transform(({ Deadline, IgnoreSystemJobs }): DrainSpec => ({
    deadlineMs: Deadline < 0 ? FORCE.deadlineMs : nsToMs(Deadline),
    ignoreSystemJobs: IgnoreSystemJobs,
  }))
  .optional();

export const eligibilityBody = lenient({ NodeID: text, Eligibility: z.enum(['eligible', 'ineligible']) });

export const nodeDrainBody = lenient({ NodeID: text, DrainSpec: DrainSpecField, MarkEligible: flag, Meta: labels });

export const operationBody = lenient({
  NodePool: text,
  NodeIDs: names,
  Filter: text,
  MaxNodes: whole.default(0),
  DrainSpec: DrainSpecField,
  Meta: labels,
});
export type OperationRequest = z.output<typeof operationBody>;

/** A body without a `DrainSpec` cancels. Old clients send `?enable` and no body, and knew no pacing. */
export function nodeDrainCommand(asked: Asked, nodeId: string): CommandOf<'SetDrain' | 'CancelDrain'> {
  const enable = asked.query.text('enable') === undefined ? null : asked.query.flag('enable');
  const body = enable === null ? asked.body(nodeDrainBody) : asked.optionalBody(nodeDrainBody);
  checkSame('NodeID', body.NodeID, nodeId);
  const spec = body.DrainSpec ?? (enable ? FORCE : null);
  if (spec) return { type: 'SetDrain', nodeId, spec, meta: body.Meta };
  return { type: 'CancelDrain', nodeId, markEligible: body.MarkEligible || enable === false, meta: body.Meta };
}

export function eligibilityCommand(asked: Asked, nodeId: string): CommandOf<'SetEligibility'> {
  const { NodeID, Eligibility } = asked.body(eligibilityBody);
  checkSame('NodeID', NodeID, nodeId);
  return { type: 'SetEligibility', nodeId, eligible: Eligibility === 'eligible' };
}

export function previewedDrain(asked: Asked, nodeId: string): CommandOf<'SetDrain'> {
  const body = asked.optionalBody(nodeDrainBody);
  checkSame('NodeID', body.NodeID, nodeId);
  return { type: 'SetDrain', nodeId, spec: body.DrainSpec ?? NO_DEADLINE, meta: body.Meta };
}

export function operationRequest(asked: Asked): OperationRequest {
  const request = asked.body(operationBody);
  const given = [request.NodePool, request.NodeIDs, request.Filter].filter((selector) => selector.length > 0);
  if (given.length !== 1) throw badRequest('Name the nodes to drain with exactly one of NodePool, NodeIDs and Filter');
  return request;
}

/** By name, so that nodes drain in an order that people can predict. */
function idsOf(nodes: readonly Node[], selection: string): { nodeIds: string[]; selection: string } {
  if (nodes.length === 0) throw badRequest(`There is nothing to drain: no node is in ${selection}`);
  const ordered = nodes.toSorted(
    (a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }) || (a.id < b.id ? -1 : 1),
  );
  return { nodeIds: ordered.map(({ id }) => id), selection };
}

function select(
  state: State,
  { NodePool, NodeIDs, Filter }: OperationRequest,
): { nodeIds: string[]; selection: string } {
  if (NodePool) {
    found(state.pools.get(NodePool), 'node pool');
    return idsOf(
      state.nodes.all().filter((node) => inPool(node, NodePool)),
      `node pool ${NodePool}`,
    );
  }
  if (Filter) {
    const filter = compileFilter(Filter);
    return idsOf(
      state.nodes.all().filter((node) => filter(nodeShape(node))),
      `filter ${Filter}`,
    );
  }
  const nodeIds = [...new Set(NodeIDs)];
  for (const nodeId of nodeIds) found(state.nodes.get(nodeId), `node ${quote(nodeId)}`);
  return { nodeIds, selection: nodeIds.length === 1 ? '1 node' : `${nodeIds.length} nodes` };
}

/** The nodes are chosen once, here: one that joins the pool later is not drained. */
export function operationCommand(state: State, request: OperationRequest): CommandOf<'StartDrainOperation'> {
  return {
    type: 'StartDrainOperation',
    ...select(state, request),
    maxNodes: request.MaxNodes || 1,
    spec: request.DrainSpec ?? NO_DEADLINE,
    meta: request.Meta,
  };
}
