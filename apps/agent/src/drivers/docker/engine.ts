// The Docker Engine API over plain HTTP. Paths carry no version, so each engine answers in its own.
import { request, type IncomingMessage, type RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { PassingError } from '../driver.js';

/** For a call that should be brief. Creating a container from a large image on a busy disk is the slowest. */
const CALL_TIMEOUT_MS = 5 * 60_000;
/** Room for the list of several thousand containers. */
const MAX_ANSWER_BYTES = 32 * 1024 * 1024;

/** The engine answered, and said no. */
export class EngineError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `catch`: these answers count as nothing. */
export const unless =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (error instanceof EngineError && statuses.includes(error.status)) return undefined;
    throw error;
  };

export interface Call {
  readonly query?: Readonly<Record<string, string>>;
  /** A stream is sent as it is, and anything else as JSON. */
  readonly body?: Readable | object;
  readonly headers?: Readonly<Record<string, string>>;
  /** Without one, the call has a time limit. */
  readonly abort?: AbortSignal;
}

type Method = 'GET' | 'POST' | 'DELETE';

const progressSchema = z.object({ error: z.string().optional() });
const complaintSchema = z.object({ message: z.string() });

async function textOf(response: IncomingMessage): Promise<string> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += String(chunk);
    if (text.length > MAX_ANSWER_BYTES) throw new RangeError(`Docker's answer is over ${MAX_ANSWER_BYTES} bytes`);
  }
  return text;
}

async function refusalOf(response: IncomingMessage): Promise<EngineError> {
  const text = await textOf(response);
  const message = text.startsWith('{') ? complaintSchema.safeParse(JSON.parse(text)).data?.message : undefined;
  return new EngineError(
    response.statusCode ?? 0,
    message ?? (text.trim() || `Docker answered ${response.statusCode}`),
  );
}

function targetOf(address: string): RequestOptions {
  if (/^(unix:\/\/)?\//.test(address)) return { socketPath: address.replace('unix://', '') };
  if (!/^(tcp|http):\/\//.test(address)) throw new Error(`${address} is neither unix:// nor plain tcp://`);
  const { hostname, port } = new URL(address.replace(/^http/, 'tcp'));
  return { host: hostname.replace(/^\[|\]$/g, ''), port: port || 2375 };
}

export class Engine {
  constructor(readonly address: string) {}

  /** Resolves when the answer begins. */
  async stream(method: Method, path: string, call: Call = {}): Promise<IncomingMessage> {
    return (await this.send(method, path, call)).response;
  }

  async json<Value>(schema: z.ZodType<Value>, method: Method, path: string, call?: Call): Promise<Value> {
    return schema.parse(JSON.parse(await textOf(await this.stream(method, path, call))));
  }

  async run(method: Method, path: string, call?: Call): Promise<void> {
    await textOf(await this.stream(method, path, call));
  }

  /** For a pull, a load or an import, whose failure comes as one of its lines of progress. */
  async runWithProgress(path: string, call: Call): Promise<void> {
    const response = await this.stream('POST', path, call);
    for await (const line of createInterface(response)) {
      const { error } = line.startsWith('{') ? progressSchema.parse(JSON.parse(line)) : {};
      if (error) throw new EngineError(500, error);
    }
    if (!response.complete) throw new PassingError('Docker broke off its answer');
  }

  /** The connection itself, for input and output at once. */
  async hijack(path: string, body: object): Promise<Socket> {
    const { response, socket } = await this.send('POST', path, {
      body,
      headers: { Connection: 'Upgrade', Upgrade: 'tcp' },
    });
    if (socket) return socket;
    response.destroy();
    throw new Error('Docker did not hand over the connection');
  }

  private send(method: Method, path: string, call: Call): Promise<{ response: IncomingMessage; socket?: Socket }> {
    const { query, body, abort } = call;
    const type = body instanceof Readable ? 'application/x-tar' : 'application/json';
    return new Promise((resolve, reject) => {
      const outgoing = request({
        ...targetOf(this.address),
        method,
        path: query ? `${path}?${new URLSearchParams(query).toString()}` : path,
        headers: { 'Content-Type': type, ...call.headers },
        agent: false,
        ...(abort ? { signal: abort } : { timeout: CALL_TIMEOUT_MS }),
      });
      outgoing.on('timeout', () => outgoing.destroy(new Error('it did not answer in time')));
      outgoing.on('error', (error) =>
        reject(abort?.aborted ? error : new PassingError(`cannot reach Docker at ${this.address}: ${error.message}`)),
      );
      outgoing.on('upgrade', (response, socket, head) => {
        socket.setTimeout(0).unshift(head);
        resolve({ response, socket });
      });
      outgoing.on('response', (response) => {
        if ((response.statusCode ?? 0) < 300) resolve({ response });
        else refusalOf(response).then(reject, reject);
      });
      if (body instanceof Readable) body.on('error', (error) => outgoing.destroy(error)).pipe(outgoing);
      else outgoing.end(body && JSON.stringify(body));
    });
  }
}
