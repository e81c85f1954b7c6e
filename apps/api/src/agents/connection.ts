import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import {
  agentMessages,
  gatewayMessages,
  MAX_OPEN_CALLS,
  MAX_OPEN_QUESTIONS,
  Peer,
  refuseCall,
  type AgentMessage,
  type Call,
  type GatewayMessage,
  type Hello,
  type Outcome,
  type Question,
  type Reply,
} from '#libs/client';
import type { AllocationReport, RegionFormat, StoreStatus } from '#libs/domain';
import type { AssignmentFeed } from './assignment-feed.js';
import { encodeJobVersion } from './job-versions.js';

export interface ConnectionEvents {
  onHello(connection: AgentConnection, hello: Hello): void;
  onHeard(nodeId: string): void;
  onReports(nodeId: string, reports: AllocationReport[], bytes: number, onRecorded: () => void): void;
  onQuestion(nodeId: string, allocId: string, question: Question, signal: AbortSignal): Promise<Reply>;
  onStore(nodeId: string, store: StoreStatus): void;
  formatLevel(): number;
  onClose(connection: AgentConnection, reason: string): void;
}

/** One agent's socket, from its hello until it closes. */
export class AgentConnection {
  private readonly peer: Peer<AgentMessage, GatewayMessage>;
  private greeted = false;
  private admitted: { readonly nodeId: string; readonly feed: AssignmentFeed } | undefined;
  private awaitsRecording = false;
  private lastCallId = 0;
  private readonly calls = new Map<number, (outcome: Outcome) => void>();
  private readonly questions = new Map<number, AbortController>();

  constructor(
    socket: WebSocket,
    private readonly stream: Duplex,
    private readonly events: ConnectionEvents,
  ) {
    this.peer = new Peer(socket, {
      incoming: agentMessages,
      outgoing: { ...gatewayMessages, stamp: (message) => gatewayMessages.stamp(message, events.formatLevel()) },
      onMessage: (message, bytes) => this.receive(message, bytes),
      onClose: (reason) => {
        const lost = refuseCall('unavailable', 'The connection to the node was lost before it answered');
        for (const answer of this.calls.values()) answer(lost);
        for (const question of this.questions.values()) question.abort();
        events.onClose(this, reason);
      },
    });
  }

  /** Undefined until the node is registered. */
  get nodeId(): string | undefined {
    return this.admitted?.nodeId;
  }

  get open(): boolean {
    return this.peer.open;
  }

  admit(nodeId: string, feed: AssignmentFeed): void {
    this.admitted = { nodeId, feed };
    this.sendTogether(feed.everything());
  }

  refuse(reason: string): void {
    this.peer.send({ type: 'Refused', reason });
    this.peer.close(reason);
  }

  tellUpgrade({ level, begunIndex }: RegionFormat): void {
    this.peer.send({ type: 'Upgrade', level, begunIndex });
  }

  tellChanges(allocIds: Iterable<string>): void {
    this.sendTogether(this.admitted?.feed.changesTo(allocIds) ?? []);
  }

  /** A call that times out is forgotten. One whose caller has left still counts until the agent answers it. */
  async call(allocId: string, call: Call, timeoutMs: number): Promise<Outcome> {
    if (this.calls.size >= MAX_OPEN_CALLS) {
      return refuseCall('busy', `The node is already serving ${MAX_OPEN_CALLS} requests, followed logs included`);
    }
    const callId = ++this.lastCallId;
    return new Promise((resolve) => {
      const late = refuseCall('unavailable', `The node did not answer within ${timeoutMs / 1000} s, but may still act`);
      const timer = setTimeout(() => answer(late), timeoutMs);
      const answer = (outcome: Outcome): void => {
        clearTimeout(timer);
        this.calls.delete(callId);
        resolve(outcome);
      };
      this.calls.set(callId, answer);
      this.peer.send({ type: 'Call', callId, allocId, call });
    });
  }

  close(reason: string): void {
    this.peer.close(reason);
  }

  /** In one write with whatever else this run of commits has for the node. */
  private sendTogether(messages: readonly GatewayMessage[]): void {
    if (messages.length === 0) return;
    if (this.stream.writableCorked === 0) {
      this.stream.cork();
      process.nextTick(() => this.stream.uncork());
    }
    for (const message of messages) {
      if (message.type === 'JobVersion') this.peer.sendEncoded(encodeJobVersion(message, this.events.formatLevel()));
      else this.peer.send(message);
    }
  }

  private receive(message: AgentMessage, bytes: number): void {
    if (this.greeted === (message.type === 'Hello')) throw new Error('A connection begins with one Hello');
    if (this.admitted) this.events.onHeard(this.admitted.nodeId);
    switch (message.type) {
      case 'Hello':
        this.greeted = true;
        return this.events.onHello(this, message);
      case 'Heartbeat':
        return this.peer.send(message);
      case 'Reports':
        return this.takeReports(message.reports, bytes);
      case 'StoreRewritten':
        // One that comes early answers an earlier connection, and this one will be asked again.
        return this.admitted && this.events.onStore(this.admitted.nodeId, message.store);
      case 'Answer':
        return this.calls.get(message.callId)?.(message.outcome);
      case 'Question':
        return this.takeQuestion(message);
      case 'QuestionWithdrawn':
        return this.questions.get(message.questionId)?.abort();
    }
  }

  private takeQuestion({ questionId, allocId, question }: Extract<AgentMessage, { type: 'Question' }>): void {
    if (!this.admitted || this.questions.has(questionId)) throw new Error('A question came out of turn');
    const send = (reply: Reply): void => this.peer.send({ type: 'Reply', questionId, reply });
    if (this.questions.size >= MAX_OPEN_QUESTIONS) {
      return send(refuseCall('busy', `The node already has ${MAX_OPEN_QUESTIONS} questions open`));
    }
    const asking = new AbortController();
    this.questions.set(questionId, asking);
    void this.events
      .onQuestion(this.admitted.nodeId, allocId, question, asking.signal)
      .catch((error: unknown) => refuseCall('internal', `The API failed to answer: ${String(error)}`))
      .then((reply) => {
        this.questions.delete(questionId);
        if (!asking.signal.aborted) send(reply);
      });
  }

  private takeReports(reports: AllocationReport[], bytes: number): void {
    if (!this.admitted || this.awaitsRecording) throw new Error('Reports came before the last ones were recorded');
    this.awaitsRecording = true;
    this.events.onReports(this.admitted.nodeId, reports, bytes, () => {
      this.awaitsRecording = false;
      this.sendTogether([{ type: 'ReportsRecorded' }]);
    });
  }
}
