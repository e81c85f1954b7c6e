import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll } from '@jest/globals';

/** A loopback server for the tests of a file. A route is a body, or a handler that also takes the paths beneath it. */
export function useFileServer() {
  const files = {
    url: '',
    routes: new Map<string, string | Buffer | RequestListener>(),
    requests: [] as IncomingMessage[],
  };
  const server = createServer((request, response) => {
    files.requests.push(request);
    const route = files.routes.get(request.url!.split(/[/?]/)[1]!);
    if (typeof route === 'function') route(request, response);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    files.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  afterAll(() => server.close().closeAllConnections());
  return files;
}
