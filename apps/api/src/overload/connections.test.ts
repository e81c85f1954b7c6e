import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { until } from '../../../../test/support/until.js';
import { Connections } from './connections.js';

const GET = 'GET / HTTP/1.1\r\nHost: x\r\n\r\n';

test('idle connections make room for new ones, and a broken one frees all its requests', async () => {
  const counts = { accepted: 0, begun: 0, over: 0 };
  const server = createServer((_request, response) => {
    counts.begun++;
    connections.whenOver(response, () => counts.over++);
  });
  const connections = new Connections(server, 4);
  server
    .on('connection', () => counts.accepted++)
    .on('upgrade', (_request, socket) => socket.on('error', () => {}) && counts.begun++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  async function open(text = '') {
    const { accepted, begun } = counts;
    const socket = connect((server.address() as AddressInfo).port, '127.0.0.1').on('error', () => {});
    socket.resume().write(text);
    await until(() => counts.accepted > accepted && counts.begun === begun + text.split('GET').length - 1);
    return socket;
  }

  const agent = await open('GET / HTTP/1.1\r\nHost: x\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n');
  const pipelined = await open(GET.repeat(4));
  expect(connections.isFull).toBe(true);
  const idle = [];
  for (let n = 0; n < 6; n++) idle.push(await open());
  await until(() => idle.slice(0, 4).every((socket) => socket.closed));
  expect([agent, pipelined, ...idle.slice(4)].map((socket) => socket.closed)).toEqual([false, false, false, false]);

  pipelined.destroy();
  await until(() => counts.over === 4);
  expect(connections.isFull).toBe(false);
  for (const socket of [agent, ...idle]) socket.resetAndDestroy();
  server.close().closeAllConnections();
});
