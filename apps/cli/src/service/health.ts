import { once } from 'node:events';
import { createServer } from 'node:http';
import { claimPort } from '../dev/ports.js';

/** Answers `GET /health` until the process exits: 200 while `isUp`, and 503 before and after. */
export async function serveHealth(host: string, port: number, isUp: () => boolean): Promise<void> {
  await claimPort(host, port, '--health-port');
  const server = createServer((request, response) => {
    if (request.url !== '/health') response.writeHead(404).end('not found\n');
    else if (isUp()) response.writeHead(200).end('ok\n');
    else response.writeHead(503).end('not up\n');
  });
  await once(server.listen({ host, port }), 'listening');
}
