import type { Call, CallRefusal, Outcome, OutcomeOf } from '#libs/client';
import { groupOf, versionOf, type Allocation, type Node } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { badRequest, found, HttpError, quote } from '../http/index.js';
import type { Gateway } from './gateway.js';

const STATUS_OF_REFUSAL: Readonly<Record<CallRefusal['code'], number>> = {
  invalid: 400,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  busy: 429,
  internal: 500,
  unavailable: 503,
};

/** An allocation, or `NO_ALLOCATION` on a node. */
export type Callee = Pick<Allocation, 'id' | 'nodeId'>;

function isKind<Kind extends Outcome['kind']>(outcome: Outcome, kind: Kind): outcome is OutcomeOf<Kind> {
  return outcome.kind === kind;
}

/** Puts a user's request to the node of an allocation. Every failure is an `HttpError`. */
export class NodeCalls {
  constructor(
    private readonly log: RegionLog,
    private readonly gateway: Gateway,
  ) {}

  /** Checks the task's name too, if one is given. */
  async allocation(allocId: string, task: string | null = null): Promise<Allocation> {
    const { state } = this.log;
    if (!state.allocations.get(allocId)) await this.log.caughtUp();
    const alloc = found(state.allocations.get(allocId), 'alloc');
    const tasks = groupOf(versionOf(state, alloc).job.spec, alloc.group)?.Tasks.map(({ Name }) => Name) ?? [];
    if (task !== null && !tasks.includes(task)) {
      throw new HttpError(404, `task ${quote(task)} not found; the allocation has ${tasks.map(quote).join(', ')}`);
    }
    return alloc;
  }

  /** A cluster of one node needs no ID. */
  async node(nodeId: string | undefined): Promise<Node> {
    const { nodes } = this.log.state;
    if (!nodeId || !nodes.get(nodeId)) await this.log.caughtUp();
    if (nodeId) return found(nodes.get(nodeId), 'node');
    const [only, second] = nodes.all();
    if (only && !second) return only;
    throw badRequest('Name a node, with -node-id or node_id: the API is not a node itself');
  }

  async ask<Kind extends Outcome['kind']>(callee: Callee, call: Call, expected: Kind): Promise<OutcomeOf<Kind>> {
    const outcome = await this.gateway.callNode(callee, call);
    if (outcome.kind === 'refused') throw new HttpError(STATUS_OF_REFUSAL[outcome.code], outcome.message);
    if (isKind(outcome, expected)) return outcome;
    throw new HttpError(502, `The node answered ${call.method} with ${outcome.kind}`);
  }
}
