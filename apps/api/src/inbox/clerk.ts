import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { asForeign, clipRemark, isInTouch, type Delivery, type Node } from '#libs/domain';
import { LogUnavailable, type Outcome, type RegionLog } from '#libs/log';
import { Writes } from '../access/index.js';
import { badRequest, HttpError, quote } from '../http/index.js';
import { LOGGER, REGION_LOG } from '../options.js';
import { Federation, regionOfJobWrite, SharedWrites } from '../regions/index.js';
import type { CloudEvent, Identity, Message } from './cloud-event.js';
import { forward } from './forward.js';
import { MESSAGE_TYPES, type MessageType, type Order } from './message-types.js';
import type { Verdict } from './receipt.js';
import { currentType } from './versions.js';

/** How a message came. */
export interface Arrival {
  /** Resolves once every earlier message has taken effect. Rejects with `LogUnavailable`. */
  readonly settle: () => Promise<void>;
  /** The regions that it has been forwarded through. */
  readonly via: readonly string[];
  readonly signal: AbortSignal;
  /** Its sender waits, and can be told to try again. Otherwise a passing fault refuses it, lest it hold up the rest. */
  readonly canRetry: boolean;
}

/** A heartbeat that changes nothing, and so stays out of the log. */
export interface Pulse {
  readonly verdict: Verdict;
  /** The node to vouch for, unless it was refused. */
  readonly nodeId: string | null;
}

function refusing(error: string): Order {
  return { command: { type: 'AnswerMessage', error: clipRemark(error) } };
}

/** Turns messages into commands, in the same way for the topic and for HTTP. */
@Injectable()
export class Clerk {
  constructor(
    @Inject(REGION_LOG) private readonly log: RegionLog,
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly writes: Writes,
    private readonly sharedWrites: SharedWrites,
    private readonly federation: Federation,
  ) {}

  /** The first receipt of a message that the log has answered. */
  recall({ key }: Identity): Verdict | undefined {
    return this.log.state.receipts.get(key);
  }

  /** What is wrong with a message becomes an order too, so that a repeat gets the same refusal. */
  async prepare(message: Message, arrival: Arrival): Promise<Order | Pulse> {
    try {
      const order = await this.orderOf(message.open(), arrival);
      const { command } = order;
      return command.type === 'ReviveForeignNode' ? ((await this.pulse(command.nodeId, arrival)) ?? order) : order;
    } catch (error) {
      if (error instanceof LogUnavailable || arrival.signal.aborted) throw error;
      const isPassing = !(error instanceof HttpError) || error.status >= 500 || error.status === 429;
      if (isPassing && arrival.canRetry) throw error;
      if (error instanceof HttpError) return refusing(error.message);
      this.logger.error({ err: error, ...message.identity }, 'A message could not be read');
      return refusing("Internal error; the API's log has the details");
    }
  }

  send(identity: Identity, { command, warnings = [] }: Order, turn: Delivery['turn'], from = ''): Promise<Outcome> {
    const delivery = { ...identity, turn, ...(warnings.length > 0 && { warnings: clipRemark(warnings.join('; ')) }) };
    return this.log.send(command, `inbox:${identity.source}${from && ` from ${from}`}`, delivery);
  }

  async vouchFor(nodeIds: readonly string[]): Promise<void> {
    if (nodeIds.length > 0) await this.log.signal({ type: 'NodesHeard', nodeIds: [...new Set(nodeIds)] });
  }

  private async orderOf(event: CloudEvent, arrival: Arrival): Promise<Order> {
    const type = MESSAGE_TYPES.get(currentType(event));
    if (!type)
      throw badRequest(`Unknown type ${quote(event.type)}. The types are ${[...MESSAGE_TYPES.keys()].join(', ')}`);
    const { writes, sharedWrites } = this;
    const order = async (): Promise<Order> => type.order(event, { writes, sharedWrites, settle: arrival.settle });
    const region = this.regionOf(type, event);
    if (region === null) return order();

    const isShared = type.belongsTo === 'authority';
    await arrival.settle();
    // As over HTTP, a follower makes its own checks first.
    if (isShared) await order();
    const { answer, outcome } = await forward(this.federation.peers, region, event, arrival);
    if (outcome.Status === 'refused') return refusing(outcome.Error);
    const warnings = outcome.Warnings ? [outcome.Warnings] : [];
    if (isShared && !(await sharedWrites.comesBack(answer, arrival.signal))) {
      warnings.push(`It took effect in region "${region}", but has not reached this one yet; see /v1/replication`);
    }
    return { command: { type: 'AnswerMessage', error: null, createdId: outcome.DispatchedJobID }, warnings };
  }

  private regionOf({ belongsTo }: MessageType, { data }: CloudEvent): string | null {
    if (belongsTo === 'authority') return this.sharedWrites.authority;
    return belongsTo === 'job' ? regionOfJobWrite(this.federation.peers, data) : null;
  }

  /** Null if the node has to be brought back. */
  private async pulse(nodeId: string, { settle }: Arrival): Promise<Pulse | null> {
    const lookUp = (): Node | undefined => this.log.state.nodes.get(nodeId);
    const known = lookUp();
    // An earlier message may be about to register or revive it. None can take it out of touch.
    if (!known || !isInTouch(known)) await settle();
    const own = asForeign(lookUp());
    if (!own.ok) return { verdict: { index: 0, error: own.message }, nodeId: null };
    // An index that does not move, so that a repeat gets the same receipt with nothing remembered.
    return isInTouch(own.node) ? { verdict: { index: own.node.createIndex }, nodeId } : null;
  }
}
