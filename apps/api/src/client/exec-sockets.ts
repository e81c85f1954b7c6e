import type { FastifyReply } from 'fastify';
import { WebSocketServer, type WebSocket } from 'ws';
import { badRequest, HttpError, opensWebSocket } from '../http/index.js';

/** Each may buffer about 2 MiB. */
const MAX_SOCKETS = 512;
/** The CLI sends 2 KiB of input to a frame. */
const MAX_FRAME_BYTES = 1024 * 1024;
/** For a slow reader, such as a pager, to take the last of the output once the command has ended. */
const CLOSE_TIMEOUT_MS = 600_000;
const LIMITS = { maxPayload: MAX_FRAME_BYTES, closeTimeout: CLOSE_TIMEOUT_MS };

/** The WebSockets of users who run commands. */
export class ExecSockets {
  private readonly server = new WebSocketServer({ noServer: true, ...LIMITS });

  accept(reply: FastifyReply, serve: (socket: WebSocket) => Promise<void>): void {
    const { raw } = reply.request;
    if (!opensWebSocket(raw)) throw badRequest('This route needs a WebSocket');
    if (this.server.clients.size >= MAX_SOCKETS) {
      throw new HttpError(429, `This API instance already serves ${MAX_SOCKETS} commands`);
    }
    void reply.hijack();
    this.server.handleUpgrade(raw, raw.socket, Buffer.alloc(0), (socket) => void serve(socket));
  }
}
