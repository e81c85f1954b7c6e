import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, expect, test } from '@jest/globals';
import { Query, type Call } from '../http/index.js';
import { readyToSend, Repeats } from './repeats.js';

let server: Server;
afterEach(() => {
  server.close().closeAllConnections();
});

/** A server whose answer is kept until `caughtUp` finds that it has changed. */
async function serve(caughtUp: (change: () => void) => Promise<void>) {
  let isKept = true;
  const repeats = new Repeats({ caughtUp: () => caughtUp(() => (isKept = false)) });
  server = createServer(
    repeats.before((message, response) => {
      const call = { message, query: new Query(message.url!) } as Call;
      repeats.remember(call, () => (isKept ? readyToSend('kept', 'text/plain') : undefined));
      response.end('routed');
    }),
  );
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  return async (path: string) => {
    const answer = await fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`);
    return `${answer.status} ${await answer.text()}`;
  };
}

test('a repeat is routed after all if catching up brings a change', async () => {
  let lookUps = 0;
  const get = await serve(async (change) => {
    if (++lookUps === 2) change();
  });
  expect([await get('/'), await get('/'), await get('/')]).toEqual(['200 routed', '200 kept', '200 routed']);
});

test('with the log away, only a stale repeat is answered', async () => {
  const get = await serve(() => Promise.reject(new Error('The log cannot be reached')));
  for (const path of ['/', '/?stale']) await get(path);
  expect([await get('/'), await get('/?stale')]).toEqual(['503 The log cannot be reached', '200 kept']);
});
