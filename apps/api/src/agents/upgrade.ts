import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { AGENT_PATH, MAX_AGENT_MESSAGE_BYTES } from '#libs/client';
import { refusalOfBrowser, routeWebSocket, type Identity } from '../http/index.js';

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

/** Returns what cuts users' WebSockets, which would keep the server from closing. */
export function acceptUpgrades(
  server: Server,
  identity: Identity,
  acceptAgent: (socket: WebSocket, stream: Duplex) => void,
): () => void {
  const agents = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_AGENT_MESSAGE_BYTES });
  const users = new Set<Duplex>();
  server.on('upgrade', (request, socket, head) => {
    const { url, method, headers } = request;
    // Browsers name an origin and agents do not, so a web page cannot register a node.
    const isAgent = url === AGENT_PATH && headers.origin === undefined && !refusalOfBrowser(request, identity);
    if (isAgent) agents.handleUpgrade(request, socket, head, (webSocket) => acceptAgent(webSocket, socket));
    else if (method === 'GET' && headers.upgrade?.toLowerCase() === 'websocket') {
      users.add(socket.once('close', () => users.delete(socket)));
      routeWebSocket(server, request, head);
    } else serveAsPlainRequest(server, request, socket, head);
  });
  return () => users.forEach((socket) => socket.destroy());
}
