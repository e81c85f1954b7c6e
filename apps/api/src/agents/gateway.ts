import { randomUUID } from 'node:crypto';
import type { Duplex } from 'node:stream';
import type { Logger } from 'pino';
import type { WebSocket } from 'ws';
import { refuseCall, type Call, type Hello, type Outcome } from '#libs/client';
import {
  API_SIGNAL_INTERVAL_MS,
  formatLevelOf,
  isEcho,
  regionFormatOf,
  type Allocation,
  type Change,
  type Node,
} from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { hashOf } from '../acl/callers.js';
import type { ApiOptions } from '../options.js';
import { AssignmentFeed } from './assignment-feed.js';
import { CallRouter } from './call-router.js';
import { AgentConnection, type ConnectionEvents } from './connection.js';
import { answerQuestion } from './questions/answer.js';
import { answerAboutNode, isAboutNode } from './questions/shutdown.js';
import { registerNode, reportStore } from './registration.js';
import { ReportBatcher } from './report-batcher.js';

/** Signal intervals without a signal getting through, after which agents are better off at another instance. */
const MAX_UNSIGNALLED_INTERVALS = 4;
/** A signal this late means that the event loop was held, and heartbeats may be waiting unread. */
const STALL_MS = 1.5 * API_SIGNAL_INTERVAL_MS;
/** Each may hold a hello of 2 MiB. Agents that are turned away dial again. */
const MAX_UNREGISTERED_CONNECTIONS = 512;
/** Several times what telling one node costs. */
const REST_PER_NODE_MS = 0.5;
const MAX_REST_MS = 100;

const isPresent = (node: Node | undefined): boolean => node?.status === 'ready' || node?.status === 'initializing';

/** This API instance's agents: it registers them, tells them their assignments, and vouches for them to the writer. */
export class Gateway {
  private readonly log: RegionLog;
  private readonly logger: Logger;
  private readonly unregistered = new Set<AgentConnection>();
  private readonly byNode = new Map<string, AgentConnection>();
  private readonly batcher: ReportBatcher;
  private readonly router: CallRouter;
  private readonly id = randomUUID();
  private readonly heard = new Set<string>();
  /** Known nodes whose registration waits for the log, which is no silence of theirs. */
  private readonly returning = new Map<AgentConnection, string>();
  /** The allocations that commits have touched, by node, until the present run of records has been applied. */
  private readonly touched = new Map<string, Set<string>>();
  private restsUntilMs = 0;
  private signalling = false;
  private vouchedAtMs = performance.now();
  private unsignalledIntervals = 0;
  private halt: (() => void) | undefined;

  private readonly events: ConnectionEvents = {
    onHello: (connection, hello) => {
      this.register(connection, hello).catch((error: unknown) => {
        this.logger.warn({ nodeId: hello.nodeId, reason: String(error) }, 'A node could not be registered yet');
        connection.close(String(error));
      });
    },
    onHeard: (nodeId) => this.heard.add(nodeId),
    onReports: (nodeId, reports, bytes, onRecorded) => this.batcher.add(nodeId, reports, bytes, onRecorded),
    onQuestion: async (nodeId, allocId, question, signal) => {
      if (isAboutNode(question)) return answerAboutNode(question, { log: this.log, nodeId, signal });
      const alloc = this.log.state.allocations.get(allocId);
      if (alloc?.nodeId !== nodeId) return refuseCall('not-found', 'The allocation is not on this node');
      return answerQuestion(question, { alloc, options: this.options, signal, callNode: this.callNode.bind(this) });
    },
    onStore: (nodeId, store) => {
      // The next hello says the same.
      reportStore(this.log, nodeId, store).catch((error: unknown) => this.byNode.get(nodeId)?.close(String(error)));
    },
    formatLevel: () => formatLevelOf(this.log.state),
    onClose: (connection, reason) => this.forget(connection, reason),
  };

  constructor(private readonly options: ApiOptions) {
    ({ log: this.log, logger: this.logger } = options);
    this.batcher = new ReportBatcher(this.log, this.logger);
    this.router = new CallRouter(this.log, this.byNode, this.logger);
  }

  start(): void {
    const ticker = setInterval(() => this.vouch(), API_SIGNAL_INTERVAL_MS);
    const unsubscribe = this.log.onRecord((applied) => applied?.changes.forEach((change) => this.note(change)));
    this.router.start();
    this.halt = () => {
      this.router.stop();
      clearInterval(ticker);
      unsubscribe();
    };
    void this.log.failed.then(() => this.stop());
  }

  stop(): void {
    this.halt?.();
    this.halt = undefined;
    this.dropAll('this API instance is stopping');
  }

  accept(socket: WebSocket, stream: Duplex): void {
    const connection = new AgentConnection(socket, stream, this.events);
    if (!this.halt) connection.close('this API instance is stopping');
    else if (this.isCutOff) connection.close('this API instance cannot reach the log');
    else if (this.unregistered.size >= MAX_UNREGISTERED_CONNECTIONS) connection.close('too many nodes are registering');
    else this.unregistered.add(connection);
  }

  /** Puts a call to the node of an allocation, whichever API instance it is connected to. */
  callNode({ id, nodeId }: Pick<Allocation, 'id' | 'nodeId'>, call: Call): Promise<Outcome> {
    return this.router.call({ nodeId, allocId: id, call });
  }

  private get isCutOff(): boolean {
    return this.unsignalledIntervals > MAX_UNSIGNALLED_INTERVALS;
  }

  private async register(connection: AgentConnection, hello: Hello): Promise<void> {
    const { nodeId } = hello;
    if (this.log.state.nodes.get(nodeId)?.secretHash === hashOf(hello.secret)) this.returning.set(connection, nodeId);
    const refusal = await registerNode(this.options, hello).finally(() => this.returning.delete(connection));
    if (refusal !== null) {
      this.logger.warn({ nodeId, name: hello.profile.name, reason: refusal }, 'A node was refused');
      return connection.refuse(refusal);
    }
    if (!connection.open) return;
    if (!isPresent(this.log.state.nodes.get(nodeId))) return connection.close('the node must register again');
    this.byNode.get(nodeId)?.close('a newer connection of this node has replaced it');
    this.unregistered.delete(connection);
    this.byNode.set(nodeId, connection);
    this.heard.add(nodeId);
    const format = regionFormatOf(this.log.state);
    if (hello.store && hello.store.rewrittenFor !== format.begunIndex) connection.tellUpgrade(format);
    connection.admit(nodeId, new AssignmentFeed(this.log.state, nodeId));
    this.logger.info({ nodeId, node: hello.profile.name }, 'A node connected');
  }

  private forget(connection: AgentConnection, reason: string): void {
    const { nodeId } = connection;
    this.returning.delete(connection);
    this.unregistered.delete(connection);
    if (nodeId === undefined || this.byNode.get(nodeId) !== connection) return;
    this.byNode.delete(nodeId);
    this.batcher.forget(nodeId);
    this.logger.info({ nodeId, reason }, 'A node disconnected');
  }

  private note(change: Change): void {
    if (change.table === 'nodes' && !isPresent(change.after)) {
      this.byNode.get(change.key)?.close('the node must register again');
    }
    if (change.table === 'format' && change.after?.of === 'region') {
      const begun = change.before?.of !== 'region' || change.before.begunIndex !== change.after.begunIndex;
      if (begun) for (const connection of this.byNode.values()) connection.tellUpgrade(change.after);
    }
    if (change.table !== 'allocations') return;
    if (change.before && change.after && isEcho(change.before, change.after)) return;
    const nodeId = (change.after ?? change.before)?.nodeId;
    if (nodeId === undefined || !this.byNode.has(nodeId)) return;
    if (this.touched.size === 0) this.tellSoon();
    this.touched.set(nodeId, (this.touched.get(nodeId) ?? new Set<string>()).add(change.key));
  }

  /** At once, unless many nodes have just been told: then the commits that follow share a message to each node. */
  private tellSoon(): void {
    const restMs = this.restsUntilMs - performance.now();
    if (restMs >= 1) setTimeout(() => this.tellChanges(), restMs);
    else queueMicrotask(() => this.tellChanges());
  }

  private tellChanges(): void {
    this.restsUntilMs = performance.now() + Math.min(this.touched.size * REST_PER_NODE_MS, MAX_REST_MS);
    for (const [nodeId, allocIds] of this.touched) {
      try {
        this.byNode.get(nodeId)?.tellChanges(allocIds);
      } catch (error) {
        this.logger.error({ err: error, nodeId }, 'A node could not be told its assignments');
        this.byNode.get(nodeId)?.close('its assignments could not be sent');
      }
    }
    this.touched.clear();
  }

  /** Also with no node to name, so that the writer can tell a silent node from a silent API. */
  private vouch(): void {
    const nowMs = performance.now();
    if (nowMs - this.vouchedAtMs > STALL_MS) for (const nodeId of this.byNode.keys()) this.heard.add(nodeId);
    this.vouchedAtMs = nowMs;
    this.unsignalledIntervals++;
    if (this.isCutOff) this.dropAll('this API instance cannot reach the log');
    if (this.signalling) return;
    this.signalling = true;
    const nodeIds = [...this.heard, ...this.returning.values()];
    this.heard.clear();
    void this.log
      .signal({ type: 'NodesHeard', nodeIds, api: this.id })
      .then(
        () => (this.unsignalledIntervals = 0),
        (error: unknown) => {
          for (const nodeId of nodeIds) if (this.byNode.has(nodeId)) this.heard.add(nodeId);
          this.logger.debug({ reason: String(error) }, 'Could not signal which nodes were heard');
        },
      )
      .finally(() => (this.signalling = false));
  }

  private dropAll(reason: string): void {
    for (const connection of [...this.unregistered, ...this.byNode.values()]) connection.close(reason);
  }
}
