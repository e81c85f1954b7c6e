import { maxHeaderSize, type Server } from 'node:http';
import type { Duplex } from 'node:stream';

/** A client that is cut off while it sends never sees the answer. */
const LINGER_MS = 1000;

const TEXT = `The request's URL and headers are too long: the limit is ${maxHeaderSize} bytes together`;
const ANSWER = [
  'HTTP/1.1 400 Bad Request',
  'Connection: close',
  'Content-Type: text/plain; charset=utf-8',
  `Content-Length: ${TEXT.length}`,
  '',
  TEXT,
].join('\r\n');

/** Names the limit, in plain text like every other error. What else is malformed is left to Fastify. */
export function refuseLongHeads(server: Server): void {
  const others = server.listeners('clientError');
  server.removeAllListeners('clientError').on('clientError', (error: NodeJS.ErrnoException, socket: Duplex) => {
    if (error.code !== 'HPE_HEADER_OVERFLOW') {
      for (const listener of others) listener.call(server, error, socket);
    } else if (socket.writable) {
      socket.end(ANSWER);
      setTimeout(() => socket.destroy(), LINGER_MS).unref();
    }
  });
}
