import type { Logger } from 'pino';
import { refuseCall, type Outcome } from '#libs/client';
import { isForeign, isInTouch } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import type { AgentConnection } from './connection.js';
import { timeoutMsOf, type Errand } from './relay/errand.js';
import { Relay } from './relay/relay.js';

/** Takes a call to its node: on this instance's own connection, or through the instance that has one. */
export class CallRouter {
  private readonly relay: Relay | undefined;

  constructor(
    private readonly log: RegionLog,
    private readonly connections: ReadonlyMap<string, AgentConnection>,
    logger: Logger,
  ) {
    if (log.topics.singleProcess) return;
    const host = { holds: (nodeId: string) => connections.has(nodeId), call: this.callHere.bind(this) };
    this.relay = new Relay(log, host, logger);
  }

  start(): void {
    this.relay?.start();
  }

  stop(): void {
    this.relay?.stop();
  }

  async call(errand: Errand): Promise<Outcome> {
    const here = this.callHere(errand);
    if (here) return here;
    const node = this.log.state.nodes.get(errand.nodeId);
    const name = `Node ${JSON.stringify(node?.name ?? '')} (${errand.nodeId})`;
    if (node && isForeign(node)) return refuseCall('not-found', `${name} joined through the inbox, and has no agent`);
    const relayed = node && isInTouch(node) ? await this.relay?.call(errand) : undefined;
    return relayed ?? refuseCall('unavailable', `${name} is not connected`);
  }

  private callHere({ nodeId, allocId, call }: Errand): Promise<Outcome> | undefined {
    return this.connections.get(nodeId)?.call(allocId, call, timeoutMsOf(call));
  }
}
