import { ServerResponse, type IncomingMessage, type Server } from 'node:http';

const upgrades = new WeakSet<IncomingMessage>();

/** Whether its socket is free for a handler to take over. */
export function opensWebSocket(request: IncomingMessage): boolean {
  return upgrades.has(request);
}

/** Sends a WebSocket's opening request through the routes, so that it meets every rule that other requests do. */
export function routeWebSocket(server: Server, request: IncomingMessage, head: Buffer): void {
  const { socket } = request;
  upgrades.add(request);
  socket.on('error', () => socket.destroy()).unshift(head);
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  response.once('finish', () => socket.destroySoon());
  server.emit('request', request, response);
}
