import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import { EXEC_LEASE_MS, type Call, type Outcome, type OutcomeOf } from '#libs/client';
import { messageOf } from '#libs/errors';
import type { Callee, NodeCalls } from '../agents/node-calls.js';
import { HttpError, type Pass } from '../http/index.js';
import { outputFrames, type ExecRequest } from './exec-frames.js';
import { ExecInput } from './exec-input.js';

/** A socket that is not being read shows that its client has left only when it is written to. */
const PING_INTERVAL_MS = 1000;
const RENEW_LEASE_MS = EXEC_LEASE_MS / 6;
const BUSY_RETRY_MS = 100;
const CLOSE = { normal: 1000, failed: 1011 };
/** What a close frame holds. */
const MAX_REASON_BYTES = 123;

function closeReason(error: unknown): string {
  const message = messageOf(error);
  return message.slice(0, new TextEncoder().encodeInto(message, new Uint8Array(MAX_REASON_BYTES)).read);
}

/** Joins a user's WebSocket to a command on a node. When either ends, so does the other. */
export class ExecBridge {
  private readonly execId = randomUUID();
  private readonly ending = new AbortController();

  constructor(
    private readonly socket: WebSocket,
    private readonly nodes: NodeCalls,
    private readonly alloc: Callee,
    private readonly pass: Pass | undefined,
  ) {}

  /** Never throws: the client is told of a failure as the reason for closing. */
  async run({ task, command, tty, greets }: ExecRequest): Promise<void> {
    const { socket, execId, ending, pass } = this;
    const input = new ExecInput(socket, greets, ending.signal);
    socket.on('error', (error) => this.fail(error)).on('close', () => ending.abort());
    socket.on('message', (frame: Buffer) => {
      try {
        if (!ending.signal.aborted) input.receive(frame);
      } catch (error) {
        this.fail(error);
      }
    });
    pass?.revoked.addEventListener('abort', () => this.fail(pass.revoked.reason));
    const pinger = setInterval(() => socket.bufferedAmount === 0 && socket.ping(), PING_INTERVAL_MS);
    const ended = new Promise((resolve) => ending.signal.addEventListener('abort', resolve));
    try {
      const token = await input.greeting();
      pass?.present(token);
      const terminal = tty ? await input.firstSize() : null;
      await this.nodes.ask(this.alloc, { method: 'startExec', execId, task, command, terminal }, 'done');
      await Promise.race([this.pumpOutput(), this.pumpInput(input), ended]);
      this.close(CLOSE.normal);
    } catch (error) {
      this.fail(error);
    }
    clearInterval(pinger);
    // Should this be lost, the lease runs out.
    await this.nodes.ask(this.alloc, { method: 'endExec', execId }, 'done').catch(() => undefined);
  }

  /** Asks for more only when the client's connection has taken the last. */
  private async pumpOutput(): Promise<void> {
    for (;;) {
      const output = await this.ask({ method: 'readExec', execId: this.execId }, 'output');
      for (const frame of outputFrames(output)) {
        await new Promise((sent) => this.socket.send(JSON.stringify(frame), sent));
      }
      if (output.status !== null) return;
    }
  }

  /** An empty write keeps the lease while a slow reader holds up the output. */
  private async pumpInput(input: ExecInput): Promise<void> {
    for (;;) {
      const { data, close, size } = await input.take(RENEW_LEASE_MS);
      await this.ask({ method: 'writeExec', execId: this.execId, data: data.toString('base64'), close, size }, 'done');
    }
  }

  /** A call that is refused as busy has had no effect, so it is repeated for as long as the client stays. */
  private async ask<Kind extends Outcome['kind']>(call: Call, expected: Kind): Promise<OutcomeOf<Kind>> {
    for (;;) {
      this.ending.signal.throwIfAborted();
      try {
        return await this.nodes.ask(this.alloc, call, expected);
      } catch (error) {
        if (!(error instanceof HttpError && error.status === 429)) throw error;
      }
      await sleep(BUSY_RETRY_MS);
    }
  }

  private fail(error: unknown): void {
    this.close(CLOSE.failed, closeReason(error));
  }

  private close(code: number, reason?: string): void {
    this.ending.abort();
    // The client's answer to the close may be behind input that is no longer wanted.
    this.socket.resume();
    this.socket.close(code, reason);
  }
}
