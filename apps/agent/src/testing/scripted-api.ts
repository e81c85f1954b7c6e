import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { agentMessages, gatewayMessages, Peer } from '#libs/client';
import type { AgentMessage, Call, GatewayMessage, Hello, Outcome } from '#libs/client';
import { JOB_VERSION, type AllocationReport, type Assignment, type JobSpec } from '#libs/domain';

/** The API's end of the protocol, with a test in place of the scheduler. */
export class ScriptedApi {
  logId = 'log-1';
  index = 1;
  /** While false, connections are turned away. */
  reachable = true;
  readonly hellos: Hello[] = [];
  /** Every report that was accepted, in order. */
  readonly history: AllocationReport[] = [];
  private readonly assigned = new Map<string, { assignment: Assignment; spec: JobSpec }>();
  private readonly answers = new Map<number, (outcome: Outcome) => void>();
  private peer?: Peer<AgentMessage, GatewayMessage>;

  private constructor(private readonly server: WebSocketServer) {
    server.on('connection', (socket) => {
      if (!this.reachable) return socket.terminate();
      const onMessage = (message: AgentMessage): void => {
        this.peer = peer;
        this.receive(message);
      };
      const peer = new Peer(socket, { incoming: agentMessages, outgoing: gatewayMessages, onMessage, onClose() {} });
    });
  }

  static async start(): Promise<ScriptedApi> {
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    return new ScriptedApi(server);
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get connected(): boolean {
    return this.peer?.open ?? false;
  }

  report(allocId: string) {
    return this.history.findLast((report) => report.allocId === allocId);
  }

  assign(spec: JobSpec, fields: Partial<Assignment> = {}): string {
    const assignment: Assignment = {
      allocId: randomUUID(),
      jobVersionKey: randomUUID(),
      group: 'g',
      slot: 0,
      desired: 'run',
      skipShutdownDelay: false,
      canary: false,
      address: '127.0.0.1',
      ports: [],
      oversubscribed: false,
      diskFrom: null,
      healthWatch: null,
      reportSeq: 0,
      ...fields,
    };
    this.assigned.set(assignment.allocId, { assignment, spec });
    this.tell([assignment.allocId]);
    return assignment.allocId;
  }

  change(allocId: string, fields: Partial<Assignment>, spec?: JobSpec): void {
    const before = this.assigned.get(allocId)!;
    this.assign(spec ?? before.spec, { ...before.assignment, ...(spec && { jobVersionKey: randomUUID() }), ...fields });
  }

  remove(allocId: string): void {
    this.assigned.delete(allocId);
    this.tell([], [allocId]);
  }

  call(allocId: string, call: Call): Promise<Outcome> {
    const callId = this.answers.size;
    this.send({ type: 'Call', callId, allocId, call });
    return new Promise((resolve) => this.answers.set(callId, resolve));
  }

  send(message: GatewayMessage): void {
    this.peer?.send(message);
  }

  cutOff(): void {
    this.reachable = false;
    this.peer?.close('cut off');
  }

  close(): void {
    this.cutOff();
    this.server.close();
  }

  private tell(allocIds: string[], removedIds: string[] = [], full = false): void {
    const assignments = allocIds.map((allocId) => {
      const { assignment, spec } = this.assigned.get(allocId)!;
      this.send({ type: 'JobVersion', key: assignment.jobVersionKey, job: { v: JOB_VERSION, spec } });
      return { ...assignment, reportSeq: Math.max(assignment.reportSeq, this.report(allocId)?.seq ?? 0) };
    });
    const mark = { logId: this.logId, index: ++this.index };
    this.send({ type: 'Assignments', mark, full, assignments, removedIds, releasedKeys: [] });
  }

  private receive(message: AgentMessage): void {
    if ('reports' in message) {
      this.history.push(...message.reports.filter(({ allocId, seq }) => seq > (this.report(allocId)?.seq ?? 0)));
    }
    switch (message.type) {
      case 'Hello':
        this.hellos.push(message);
        return this.tell([...this.assigned.keys()], [], true);
      case 'Reports':
        return this.send({ type: 'ReportsRecorded' });
      case 'Heartbeat':
        return this.send(message);
      case 'Answer':
        return this.answers.get(message.callId)?.(message.outcome);
    }
  }
}
