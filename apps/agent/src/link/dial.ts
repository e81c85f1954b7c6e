import type { IncomingMessage } from 'node:http';
import { WebSocket } from 'ws';
import { MAX_GATEWAY_MESSAGE_BYTES } from '#libs/client';
import { explainTlsError, type TlsFiles } from '#libs/transport';

/** An address that swallows packets must not keep the agent from the next for long. */
const HANDSHAKE_TIMEOUT_MS = 3000;
/** Enough of an answer to say why it is no upgrade. */
const MAX_REASON_CHARS = 300;

/** Opens a connection to the API. `fail` is told what went wrong, first and best. */
export function dial(url: URL, tls: TlsFiles | undefined, fail: (reason: string) => void): WebSocket {
  const limits = { handshakeTimeout: HANDSHAKE_TIMEOUT_MS, maxPayload: MAX_GATEWAY_MESSAGE_BYTES };
  const socket = new WebSocket(url, { ...limits, ...tls?.forClient(), perMessageDeflate: false });
  socket.on('error', (error: NodeJS.ErrnoException) =>
    fail(explainTlsError(error) ?? (error.message || String(error.code))),
  );
  return socket.on('unexpected-response', (_request, response: IncomingMessage) => {
    const giveUp = (text = ''): void => {
      fail(`it answered ${response.statusCode}${text && `: ${text.slice(0, MAX_REASON_CHARS).trim()}`}`);
      socket.terminate();
    };
    response
      .setEncoding('utf8')
      .once('data', giveUp)
      .once('close', giveUp)
      .on('error', () => undefined);
  });
}
