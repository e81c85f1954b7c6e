import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { asForeign, clipRemark, isInTouch, signedBy, type Delivery, type Node } from '#libs/domain';
import { LogUnavailable, type Outcome, type RegionLog } from '#libs/log';
import { Writes } from '../access/index.js';
import { inboxAuthorizer } from '../acl/callers.js';
import { badRequest, HttpError, quote, type Call } from '../http/index.js';
import { LOGGER, OPTIONS, REGION_LOG, type ApiOptions } from '../options.js';
import { Federation, regionOfJobWrite, SharedWrites, type Asker } from '../regions/index.js';
import type { CloudEvent, Identity, Message } from './cloud-event.js';
import { forward } from './forward.js';
import { MESSAGE_TYPES, type MessageType, type Order } from './message-types.js';
import { Pulses, type Pulse } from './pulses.js';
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
  /** The request that brought it, under whose token it acts. Without one it acts under the inbox's policy. */
  readonly call?: Call;
  /** The log has consumed the topic past it, so it has had its effect. */
  readonly isConsumed?: boolean;
}

function refusing(error: string): Order {
  return { command: { type: 'AnswerMessage', error: clipRemark(error) } };
}

/** Turns messages into commands, in the same way for the topic and for HTTP. */
@Injectable()
export class Clerk {
  private readonly pulses = new Pulses();

  constructor(
    @Inject(REGION_LOG) private readonly log: RegionLog,
    @Inject(OPTIONS) private readonly options: ApiOptions,
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly writes: Writes,
    private readonly sharedWrites: SharedWrites,
    private readonly federation: Federation,
  ) {}

  /** The first receipt of a message that the log has answered, or of a recent pulse. */
  recall({ key }: Identity): Verdict | undefined {
    return this.log.state.receipts.get(key) ?? this.pulses.recall(key);
  }

  /** What is wrong with a message becomes an order too, so that a repeat gets the same refusal. */
  async prepare(message: Message, arrival: Arrival): Promise<Order | Pulse> {
    try {
      const order = await this.orderOf(message.open(), arrival, this.askerOf(arrival));
      const { command } = order;
      if (command.type !== 'ReviveForeignNode') return order;
      return (await this.pulse(message.identity, command.nodeId, arrival)) ?? order;
    } catch (error) {
      if (error instanceof LogUnavailable || arrival.signal.aborted) throw error;
      const isPassing = !(error instanceof HttpError) || error.status >= 500 || error.status === 429;
      // A receipt would also answer a repeat that came with a better token.
      const isDenied = error instanceof HttpError && error.status === 403;
      if ((isPassing || isDenied) && arrival.canRetry) throw error;
      if (error instanceof HttpError) return refusing(error.message);
      this.logger.error({ err: error, ...message.identity }, 'A message could not be read');
      return refusing("Internal error; the API's log has the details");
    }
  }

  send(identity: Identity, { command, warnings = [] }: Order, turn: Delivery['turn'], call?: Call): Promise<Outcome> {
    const delivery = { ...identity, turn, ...(warnings.length > 0 && { warnings: clipRemark(warnings.join('; ')) }) };
    const actor = `inbox:${identity.source}${call ? ` from ${call.actor}` : ''}`;
    return this.log.send(signedBy(call?.caller?.token?.accessorId, command), actor, delivery);
  }

  async takePulses(pulses: readonly Pulse[]): Promise<void> {
    const nodeIds = pulses.flatMap(({ nodeId }) => nodeId ?? []);
    if (nodeIds.length > 0) await this.log.signal({ type: 'NodesHeard', nodeIds: [...new Set(nodeIds)] });
    for (const pulse of pulses) this.pulses.remember(pulse);
  }

  private askerOf({ call }: Arrival): Asker {
    if (call) return { acl: call.acl, secret: call.caller?.secret };
    const acl = inboxAuthorizer(this.options);
    // What no policy has checked must not borrow the region's token.
    return { acl, secret: acl.isManagement ? undefined : this.federation.peers.token() };
  }

  private async orderOf(event: CloudEvent, arrival: Arrival, asker: Asker): Promise<Order> {
    const type = MESSAGE_TYPES.get(currentType(event));
    if (!type)
      throw badRequest(`Unknown type ${quote(event.type)}. The types are ${[...MESSAGE_TYPES.keys()].join(', ')}`);
    const { writes, sharedWrites } = this;
    const order = async (): Promise<Order> => {
      const made = await type.order(event, { writes, sharedWrites, asker, settle: arrival.settle });
      writes.authorize(asker, made.command);
      return made;
    };
    const region = this.regionOf(type, event);
    if (region === null) return order();

    const isShared = type.belongsTo === 'authority';
    await arrival.settle();
    // As over HTTP, a follower makes its own checks first. The topic's policy is only ever checked here, since its
    // messages go on under the replication token.
    if (isShared || (!arrival.call && !asker.acl.isManagement)) await order();
    const { answer, outcome } = await forward(this.federation.peers, region, event, {
      ...arrival,
      secret: asker.secret,
    });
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
  private async pulse({ key }: Identity, nodeId: string, { settle, isConsumed }: Arrival): Promise<Pulse | null> {
    const lookUp = (): Node | undefined => this.log.state.nodes.get(nodeId);
    const known = lookUp();
    // An earlier message may be about to register or revive it. None can take it out of touch.
    if (!known || !isInTouch(known)) await settle();
    const own = asForeign(lookUp());
    if (!own.ok) return { key, verdict: { index: 0, error: own.message }, nodeId: null };
    // An index that does not move, so that a repeat gets the same receipt from an API that does not remember it.
    const verdict = { index: own.node.createIndex };
    if (isConsumed) return { key, verdict, nodeId: null };
    return isInTouch(own.node) ? { key, verdict, nodeId } : null;
  }
}
