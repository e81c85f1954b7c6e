import { EventEmitter, once } from 'node:events';
import type { WebSocket } from 'ws';
import { MAX_EXEC_BUFFER_BYTES, type ExecSize } from '#libs/client';
import { badRequest } from '../http/index.js';
import { parseGreeting, parseInput, type InputFrame } from './exec-frames.js';

const GREETING_TIMEOUT_MS = 30_000;
/** The CLI tells its terminal's size at once, and a command should see that from its start. Other clients may never. */
const SIZE_TIMEOUT_MS = 1000;
const DEFAULT_SIZE: ExecSize = { rows: 24, columns: 80 };

/** What a client has sent and the node has yet to get. While that is too much, its socket is not read. */
export class ExecInput {
  private chunks: Buffer[] = [];
  private bytes = 0;
  private close = false;
  private token = '';
  private size: ExecSize | null = null;
  private readonly frames = new EventEmitter();

  constructor(
    private readonly socket: WebSocket,
    private awaitsGreeting: boolean,
    private readonly ended: AbortSignal,
  ) {}

  /** Throws if the frame is malformed. */
  receive(frame: Buffer): void {
    if (this.awaitsGreeting) {
      this.token = parseGreeting(frame);
      this.awaitsGreeting = false;
    } else {
      const { data, close, size } = parseInput(frame);
      if (data.length > 0) this.chunks.push(data);
      this.bytes += data.length;
      this.close ||= close;
      this.size = size ?? this.size;
      if (this.bytes >= MAX_EXEC_BUFFER_BYTES) this.socket.pause();
    }
    this.frames.emit('frame');
  }

  /** Resolves with its token, which is empty if it has none. */
  async greeting(): Promise<string> {
    await this.until(() => !this.awaitsGreeting, GREETING_TIMEOUT_MS);
    if (this.awaitsGreeting) throw badRequest(`No handshake came within ${GREETING_TIMEOUT_MS / 1000} s`);
    return this.token;
  }

  async firstSize(): Promise<ExecSize> {
    await this.until(() => this.hasNews, SIZE_TIMEOUT_MS);
    const size = this.size ?? DEFAULT_SIZE;
    this.size = null;
    return size;
  }

  /** Everything so far as one frame, which is empty if nothing comes in time. */
  async take(timeoutMs: number): Promise<InputFrame> {
    await this.until(() => this.hasNews, timeoutMs);
    const taken = { data: Buffer.concat(this.chunks), close: this.close, size: this.size };
    [this.chunks, this.bytes, this.close, this.size] = [[], 0, false, null];
    this.socket.resume();
    return taken;
  }

  private get hasNews(): boolean {
    return this.bytes > 0 || this.close || this.size !== null;
  }

  private async until(isReady: () => boolean, timeoutMs: number): Promise<void> {
    const patience = { isOver: false };
    const timer = setTimeout(() => ((patience.isOver = true), this.frames.emit('frame')), timeoutMs);
    try {
      while (!isReady() && !patience.isOver) await once(this.frames, 'frame', { signal: this.ended });
      this.ended.throwIfAborted();
    } finally {
      clearTimeout(timer);
    }
  }
}
