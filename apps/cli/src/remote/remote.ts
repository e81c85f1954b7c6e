import type { IncomingMessage } from 'node:http';
import type { ClientOptions } from 'ws';
import { explainTlsError, type TlsFiles } from '#libs/transport';
import { messageOf } from '#libs/errors';
import { open, responseOf } from './exchange.js';

/** Half of what a string can hold, and some 200,000 allocations. */
export const MAX_ANSWER_BYTES = 256 * 2 ** 20;

export interface RemoteOptions {
  readonly address: string;
  readonly token?: string | undefined;
  readonly region?: string | undefined;
  readonly tls?: TlsFiles | undefined;
}

export type Query = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export interface RemoteRequest {
  readonly query?: Query;
  /** A value to send as JSON, or a `Buffer` of text to send as it is. */
  readonly body?: unknown;
  readonly signal?: AbortSignal;
}

/** An answer other than success. */
export class RemoteError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** No answer, or one that broke off. */
export class Unreachable extends Error {}

export function hasStatus(error: unknown, ...statuses: number[]): error is RemoteError {
  return error instanceof RemoteError && statuses.includes(error.status);
}

/** Whether the same read may succeed later. */
export function isPassing(error: unknown): error is Error {
  return error instanceof Unreachable || hasStatus(error, 429, 500, 502, 503, 504);
}

/** An HTTP API that speaks Nomad's protocol: Drover's, or Nomad's own. Paths follow `/v1/`, and are already escaped. */
export class Remote {
  readonly address: string;

  constructor(private readonly options: RemoteOptions) {
    const { address, token = '' } = options;
    if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
      throw new Error(`The address must be a URL such as http://127.0.0.1:4646, not ${JSON.stringify(address)}.`);
    }
    if (/[^ -~]/.test(token)) throw new Error('The token holds a line break, or another character that no token has.');
    this.address = address.replace(/\/+$/, '');
  }

  get hasToken(): boolean {
    return Boolean(this.options.token);
  }

  /** Throws `RemoteError` for any answer but success. */
  async open(method: string, path: string, { query, body, signal }: RemoteRequest = {}): Promise<IncomingMessage> {
    const text = Buffer.isBuffer(body) ? body.toString() : JSON.stringify(body);
    const request = { method, headers: this.headers, signal, tls: this.options.tls, body: text };
    const answer = await open(this.urlOf(path, query), request).catch((error: unknown) => {
      throw this.unreachable(error);
    });
    const { statusCode = 502 } = answer;
    if (statusCode < 300) return answer;
    throw await this.refusal(answer, path);
  }

  async send(method: string, path: string, request?: RemoteRequest): Promise<Response> {
    return responseOf(await this.open(method, path, request));
  }

  /** Null for an empty answer. */
  async json(method: string, path: string, request?: RemoteRequest): Promise<unknown> {
    return this.parse(await this.text(await this.open(method, path, request)), path);
  }

  /** What a WebSocket needs to reach a route. */
  socketTo(path: string, query: Query): [URL, ClientOptions] {
    return [this.urlOf(path, query), { headers: this.headers, ...(this.options.tls?.forClient() as ClientOptions) }];
  }

  async *chunks(answer: IncomingMessage): AsyncGenerator<Buffer> {
    try {
      yield* answer as AsyncIterable<Buffer>;
    } catch (error) {
      throw new Unreachable(`The answer from ${this.address} broke off: ${messageOf(error)}`);
    }
  }

  async text(answer: IncomingMessage): Promise<string> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of this.chunks(answer)) {
      if ((size += chunk.length) > MAX_ANSWER_BYTES) throw this.tooLarge();
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }

  parse(text: string, path: string): unknown {
    try {
      return text === '' ? null : JSON.parse(text);
    } catch {
      throw new Error(`${this.address} did not answer /v1/${path} with JSON. Is that the right address?`);
    }
  }

  async refusal(answer: IncomingMessage, path: string): Promise<RemoteError> {
    const { statusCode = 502 } = answer;
    return new RemoteError(statusCode, (await this.text(answer)).trim() || `/v1/${path} answered ${statusCode}`);
  }

  unreachable(error: unknown): Error {
    return new Unreachable(`Cannot reach ${this.address}: ${explainTlsError(error) ?? messageOf(error)}`);
  }

  tooLarge(): Error {
    return new Error(`The answer from ${this.address} is larger than the limit of ${MAX_ANSWER_BYTES / 2 ** 20} MiB.`);
  }

  private get headers(): Record<string, string> {
    return this.options.token ? { 'X-Nomad-Token': this.options.token } : {};
  }

  private urlOf(path: string, query?: Query): URL {
    const url = new URL(`${this.address}/v1/${path}`);
    for (const [name, values] of Object.entries({ region: this.options.region, ...query })) {
      if (url.searchParams.has(name)) continue;
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    }
    return url;
  }
}
