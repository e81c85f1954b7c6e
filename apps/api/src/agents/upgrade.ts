import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { AGENT_PATH, MAX_AGENT_MESSAGE_BYTES } from '#libs/client';

/**
 * Once anyone listens for upgrades, Node gives it every request that offers one, such as the `Upgrade: h2c` that Java's
 * client sends by default. This hands a request back to the server without its offer.
 */
function serveAsPlainRequest(server: Server, request: IncomingMessage, socket: Duplex, head: Buffer): void {
  const headers = Object.entries(request.headersDistinct)
    .filter(([name]) => name !== 'upgrade')
    .flatMap(([name, values = []]) => values.map((value) => `${name}: ${value}`));
  const lines = [`${request.method} ${request.url} HTTP/${request.httpVersion}`, ...headers, '', ''];
  socket.unshift(Buffer.concat([Buffer.from(lines.join('\r\n'), 'latin1'), head]));
  server.emit('connection', socket);
}

export function acceptAgents(server: Server, accept: (socket: WebSocket) => void): void {
  const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_AGENT_MESSAGE_BYTES });
  server.on('upgrade', (request, socket, head) => {
    // Browsers name an origin and agents do not, so a web page cannot register a node.
    const isAgent = request.url === AGENT_PATH && request.headers.origin === undefined;
    if (isAgent) sockets.handleUpgrade(request, socket, head, accept);
    else serveAsPlainRequest(server, request, socket, head);
  });
}
