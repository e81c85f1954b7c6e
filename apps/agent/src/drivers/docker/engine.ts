// The Docker Engine API over plain HTTP. Paths carry no version, so each engine answers in its own.
import { request, type IncomingMessage, type RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { PassingError } from '../driver.js';
import { lineSplitter, type Frame } from './frames.js';

/** For a call that should be brief. Creating a container from a large image on a busy disk is the slowest. */
const CALL_TIMEOUT_MS = 5 * 60_000;
/** Room for the list of several thousand containers. */
const MAX_ANSWER_BYTES = 32 * 1024 * 1024;
/** Of a refusal that is not the engine's own, such as a proxy's page. */
const MAX_QUOTED = 512;
/** From an engine that is starting or stopping, or a proxy before it. */
const UNAVAILABLE = [502, 503, 504];
/** The container is already as the call asks. */
const NOT_MODIFIED = 304;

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
  readonly abort?: AbortSignal;
  /** The engine may be silent for as long as it likes, as while a container runs. Otherwise there is a limit. */
  readonly isLong?: boolean;
}

type Method = 'GET' | 'POST' | 'DELETE';

/** Newer engines give only `errorDetail`. */
const progressSchema = z.object({
  error: z.string().optional(),
  errorDetail: z.object({ message: z.string().optional() }).nullish(),
});
const complaintSchema = z.object({ message: z.string() });

/** Undefined unless the text is JSON of that shape. */
function parsed<Value>(schema: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

async function* bodyOf(response: IncomingMessage, abort?: AbortSignal): AsyncIterable<Buffer> {
  try {
    yield* response;
  } catch {
    abort?.throwIfAborted();
    throw new PassingError('Docker broke off its answer');
  }
}

async function textOf(body: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_BYTES) throw new RangeError(`Docker's answer is over ${MAX_ANSWER_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function refusalOf(response: IncomingMessage): Promise<Error> {
  const { statusCode = 0 } = response;
  const text = (await textOf(bodyOf(response))).trim();
  const message =
    parsed(complaintSchema, text)?.message || text.slice(0, MAX_QUOTED) || `Docker answered ${statusCode}`;
  return UNAVAILABLE.includes(statusCode) ? new PassingError(message) : new EngineError(statusCode, message);
}

function checkProgress(lines: readonly Frame[]): void {
  for (const { data } of lines) {
    const { error, errorDetail } = parsed(progressSchema, data.toString()) ?? {};
    if (error || errorDetail) throw new EngineError(500, errorDetail?.message || error || 'Docker gave no cause');
  }
}

function targetOf(address: string): RequestOptions {
  if (/^(unix:\/\/)?\//.test(address)) return { socketPath: address.replace('unix://', '') };
  if (!/^(tcp|http):\/\//.test(address)) throw new Error(`${address} is neither unix:// nor plain tcp://`);
  const { hostname, port } = new URL(address.replace(/^http/, 'tcp'));
  return { host: hostname.replace(/^\[|\]$/g, ''), port: port || 2375 };
}

export class Engine {
  constructor(
    readonly address: string,
    private readonly timeoutMs: number = CALL_TIMEOUT_MS,
  ) {}

  /** Resolves when the answer begins. */
  async stream(method: Method, path: string, call: Call = {}): Promise<AsyncIterable<Buffer>> {
    return bodyOf((await this.send(method, path, call)).response, call.abort);
  }

  async json<Value>(schema: z.ZodType<Value>, method: Method, path: string, call?: Call): Promise<Value> {
    const value = await this.jsonIfAny(schema, method, path, call);
    if (value === undefined) throw new PassingError(`Docker's answer to ${method} ${path} is empty`);
    return value;
  }

  /** Undefined if the answer is empty. */
  async jsonIfAny<Value>(
    schema: z.ZodType<Value>,
    method: Method,
    path: string,
    call?: Call,
  ): Promise<Value | undefined> {
    const text = (await textOf(await this.stream(method, path, call))).trim();
    const value = parsed(schema, text);
    // Not quoted, since a container's description holds its environment.
    if (text && value === undefined) throw new Error(`Docker's answer to ${method} ${path} is not the Engine API's`);
    return value;
  }

  async run(method: Method, path: string, call?: Call): Promise<void> {
    await textOf(await this.stream(method, path, call));
  }

  /** For a pull, a load or an import, whose failure comes as one of its lines of progress. */
  async runWithProgress(path: string, call: Call): Promise<void> {
    const split = lineSplitter();
    for await (const chunk of await this.stream('POST', path, call)) checkProgress(split(chunk));
    checkProgress(split(Buffer.alloc(0)));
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
        ...(abort && { signal: abort }),
        ...(!call.isLong && { timeout: this.timeoutMs }),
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
        const { statusCode = 0 } = response;
        if (statusCode < 300 || statusCode === NOT_MODIFIED) resolve({ response });
        else refusalOf(response).then(reject, reject);
      });
      if (body instanceof Readable) body.on('error', (error) => outgoing.destroy(error)).pipe(outgoing);
      else outgoing.end(body && JSON.stringify(body));
    });
  }
}
