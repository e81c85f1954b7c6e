import type { WebSocket } from 'ws';
import { agentMessages, gatewayMessages, mismatchWithLog, Peer, refuseCall } from '#libs/client';
import type { AgentMessage, Assignments, GatewayMessage, LogMark } from '#libs/client';
import { FORMAT_LEVEL, unsupportedLevel, type AllocationReport, type JobDocument } from '#libs/domain';
import type { Allocations, Assigned } from '../allocation/allocations.js';
import type { Calls } from '../calls/calls.js';
import type { LocalNode } from '../node/local-node.js';
import type { StoreFormat } from '../store/format.js';
import type { Outbox } from './outbox.js';
import type { Questions } from './questions.js';

/** What a session needs of the agent, which outlives it. */
export interface SessionHost {
  readonly node: LocalNode;
  readonly allocations: Allocations;
  readonly calls: Calls;
  readonly outbox: Outbox;
  readonly questions: Questions;
  /** The newest assignments that this node has acted on. */
  readonly seen: LogMark | null;
  readonly format: StoreFormat;
  readonly token: string | undefined;
  advanceTo(mark: LogMark): void;
  upgradeStore(level: number, begunIndex: number): void;
  /** A message has come from an API that knows this node. */
  noteContact(): void;
  giveUp(reason: string): void;
}

/** One connection to the API, from the hello until it closes. */
export class Session {
  /** Resolves with the reason. */
  readonly closed: Promise<string>;
  private readonly peer: Peer<GatewayMessage, AgentMessage>;
  private readonly jobs = new Map<string, JobDocument>();
  private registered = false;
  /** The reports that await their acknowledgement: at first, those of the hello. */
  private inFlight: readonly AllocationReport[] | null;

  constructor(
    socket: WebSocket,
    address: string,
    private readonly host: SessionHost,
  ) {
    let onClose: (reason: string) => void = () => undefined;
    this.closed = new Promise((resolve) => (onClose = resolve));
    this.peer = new Peer(socket, {
      incoming: gatewayMessages,
      outgoing: { ...agentMessages, stamp: (message) => agentMessages.stamp(message, host.format.level) },
      onMessage: (message) => this.receive(message),
      onTick: () => this.peer.send({ type: 'Heartbeat' }),
      onClose,
    });
    const { node, seen } = host;
    const reports = host.outbox.forRegistration();
    this.inFlight = reports;
    this.peer.send({
      type: 'Hello',
      nodeId: node.id,
      secret: node.secret,
      token: host.token,
      profile: node.profileAt(address),
      reports,
      seen,
      store: host.format.status,
    });
  }

  reportStore(): void {
    this.peer.send({ type: 'StoreRewritten', store: this.host.format.status });
  }

  sendReports(): void {
    if (this.inFlight) return;
    const reports = this.host.outbox.nextBatch();
    if (reports.length === 0) return;
    this.inFlight = reports;
    this.peer.send({ type: 'Reports', reports });
  }

  close(reason: string): void {
    this.peer.close(reason);
  }

  private receive(message: GatewayMessage): void {
    switch (message.type) {
      case 'Heartbeat':
        break;
      case 'JobVersion':
        this.jobs.set(message.key, message.job);
        break;
      case 'Assignments':
        this.take(message);
        break;
      case 'ReportsRecorded':
        for (const { allocId, seq } of this.inFlight ?? []) this.host.outbox.markRecorded(allocId, seq);
        this.inFlight = null;
        this.sendReports();
        break;
      case 'Call':
        void this.host.calls
          .answer(message.allocId, message.call)
          .catch((error: unknown) => refuseCall('internal', `The node failed to answer: ${String(error)}`))
          .then((outcome) => this.peer.send({ type: 'Answer', callId: message.callId, outcome }));
        break;
      case 'Reply':
        this.host.questions.take(message.questionId, message.reply);
        break;
      case 'Upgrade':
        if (message.level > FORMAT_LEVEL) return this.host.giveUp(unsupportedLevel(message.level, FORMAT_LEVEL));
        this.host.upgradeStore(message.level, message.begunIndex);
        break;
      case 'Refused':
        return this.host.giveUp(message.reason);
    }
    if (this.registered && this.peer.open) this.host.noteContact();
  }

  private take({ mark, full, assignments, removedIds, releasedKeys }: Assignments): void {
    const { allocations, outbox, seen } = this.host;
    const mismatch = mismatchWithLog(seen, mark);
    if (mismatch && seen?.logId !== mark.logId) return this.host.giveUp(mismatch);
    // Later changes would build on the list that was ignored, so the node starts afresh.
    if (mismatch) throw new Error(`ignored assignments of index ${mark.index}, having seen ${seen?.index}`);
    if (!full && !this.registered) throw new Error('changes came before the full list of assignments');

    const assigned = assignments.map((assignment): Assigned => {
      const job = this.jobs.get(assignment.jobVersionKey);
      if (!job) throw new Error(`job version ${assignment.jobVersionKey} was not sent`);
      return { assignment, job };
    });
    const listed = new Set(assignments.map((assignment) => assignment.allocId));
    this.host.advanceTo(mark);
    allocations.apply(assigned, full ? allocations.ids().filter((id) => !listed.has(id)) : removedIds);
    for (const key of releasedKeys) this.jobs.delete(key);
    if (!full) return;

    for (const { allocId, reportSeq } of assignments) outbox.markRecorded(allocId, reportSeq);
    if (!this.registered) this.host.questions.connect((message) => this.peer.send(message));
    [this.registered, this.inFlight] = [true, null];
    this.sendReports();
  }
}
