// Answers that the Engine API documents, but that a real engine gives only in a race or a fault.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { PassingError } from '../driver.js';
import { createContainer, createdSchema, inspect } from './containers.js';
import { Engine, EngineError } from './engine.js';

type Answer = (response: ServerResponse) => unknown;

let answers: Answer[] = [];
let address: string;
const server = createServer((request, response) => request.resume().on('end', () => answers.shift()!(response)));
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  address = `tcp://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
afterAll(() => server.close().closeAllConnections());

function engineThat(...script: Answer[]): Engine {
  answers = script;
  return new Engine(address);
}
const says =
  (status: number, body = ''): Answer =>
  (response) =>
    response.writeHead(status).end(body);
const breaksOff: Answer = (response) => response.write('{"Id":', () => response.destroy());
const failureOf = (call: Promise<unknown>) => call.catch((error) => [error.constructor, error.message]);
const create = (engine: Engine) => createContainer(engine, 'c', { Labels: {} });

test('starting a container that has started is no failure', async () => {
  await expect(engineThat(says(304)).run('POST', '/containers/c/start')).resolves.toBeUndefined();
});

test.each([
  ['is empty', says(200), PassingError, "Docker's answer to POST /x is empty"],
  ['breaks off', breaksOff, PassingError, 'Docker broke off its answer'],
  ['is not JSON', says(200, '<html>'), Error, "Docker's answer to POST /x is not the Engine API's"],
  ['refuses', says(400, '{"message":"bad"}'), EngineError, 'bad'],
  ['refuses in half a message', says(500, '{"mess'), EngineError, '{"mess'],
  ['says to come back', says(503), PassingError, 'Docker answered 503'],
])('an answer that %s', async (_, answer, kind, message) => {
  expect(await failureOf(engineThat(answer).json(createdSchema, 'POST', '/x'))).toEqual([kind, message]);
});

test.each([
  [says(200, '{"status":"Pulling"}\r\n{"error":"old"}\r\n'), EngineError, 'old'],
  [says(200, '{"status":"Pulling"}\r\n{"errorDetail":{"message":"new"}}'), EngineError, 'new'],
  [breaksOff, PassingError, 'Docker broke off its answer'],
])('a pull fails inside its stream (%#)', async (answer, kind, message) => {
  expect(await failureOf(engineThat(answer).runWithProgress('/images/create', {}))).toEqual([kind, message]);
});

test('a name that is still taken is tried again', async () => {
  const engine = engineThat(says(404), says(409), says(404), says(201, '{"Id":"new"}'));
  expect(await create(engine)).toBe('new');
});

test('an image that was pruned after its pull is left to the restart policy', async () => {
  const engine = engineThat(says(404), says(404, '{"message":"No such image: a:1"}'));
  expect(await failureOf(create(engine))).toEqual([PassingError, 'No such image: a:1']);
});

// Last, since on a busy machine its request may arrive after its end.
test('a brief call has a time limit even if it can be aborted', async () => {
  answers = [() => undefined];
  const call = inspect(new Engine(address, 200), 'c', new AbortController().signal);
  expect(await failureOf(call)).toEqual([PassingError, expect.stringContaining('did not answer in time')]);
});
