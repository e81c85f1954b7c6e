import { decode } from '#libs/domain';
import type { RawData, WebSocket } from 'ws';
import type { z } from 'zod';
import { HEARTBEAT_INTERVAL_MS, MAX_SILENT_INTERVALS, MAX_UNSENT_BYTES } from './limits.js';

/** A close frame holds 123 bytes of reason. */
const MAX_REASON_CHARACTERS = 120;
/** For last words to reach a peer before the socket is cut. */
const CLOSE_GRACE_MS = 1000;
const GOING_AWAY = 1001;
const AS_TEXT = { binary: false };

interface Messages<Message> {
  readonly schema: z.ZodType<Message>;
  stamp(message: Message): object;
}

interface PeerOptions<In, Out> {
  readonly incoming: Messages<In>;
  readonly outgoing: Messages<Out>;
  /** If it throws, the connection closes with that reason. */
  readonly onMessage: (message: In, bytes: number) => void;
  /** Called once, after which no message is delivered. */
  readonly onClose: (reason: string) => void;
  /** Called every heartbeat interval. */
  readonly onTick?: () => void;
}

const utf8 = new TextDecoder();

/** Either end of an open agent connection: typed messages, and a watch for silence. */
export class Peer<In, Out> {
  private silentIntervals = 0;
  private isOpen = true;
  private readonly ticker = setInterval(() => this.tick(), HEARTBEAT_INTERVAL_MS);

  constructor(
    private readonly socket: WebSocket,
    private readonly options: PeerOptions<In, Out>,
  ) {
    socket.on('message', (data) => this.receive(data));
    socket.on('error', (error) => this.close(error.message));
    socket.on('close', (_code, reason) => this.close(reason.toString() || 'the connection was lost'));
  }

  get open(): boolean {
    return this.isOpen;
  }

  send(message: Out): void {
    if (this.isOpen) this.sendEncoded(JSON.stringify(this.options.outgoing.stamp(message)));
  }

  /** For a message that many peers get, and that is therefore stamped and encoded once. */
  sendEncoded(json: string | Buffer): void {
    if (!this.isOpen) return;
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.close('the other side does not read');
    else this.socket.send(json, AS_TEXT);
  }

  close(reason: string): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    clearInterval(this.ticker);
    this.socket.close(GOING_AWAY, reason.replace(/[^ -~]+/g, ' ').slice(0, MAX_REASON_CHARACTERS));
    setTimeout(() => this.socket.terminate(), CLOSE_GRACE_MS).unref();
    this.options.onClose(reason);
  }

  private receive(data: RawData): void {
    if (!this.isOpen) return;
    this.silentIntervals = 0;
    try {
      const bytes = Array.isArray(data) ? Buffer.concat(data) : data;
      this.options.onMessage(decode(this.options.incoming.schema, utf8.decode(bytes)), bytes.byteLength);
    } catch (error) {
      this.close(error instanceof Error ? error.message : String(error));
    }
  }

  private tick(): void {
    if (++this.silentIntervals > MAX_SILENT_INTERVALS) this.close('the other side has fallen silent');
    else this.options.onTick?.();
  }
}
