import type { IncomingMessage } from 'node:http';
import { remoteOf, type ConnectionFlags } from './flags.js';
import { FrameSplitter } from './frames.js';
import { hasStatus, MAX_ANSWER_BYTES, RemoteError, type Query, type Remote, type RemoteRequest } from './remote.js';

export const ALL_NAMESPACES = '*';
export const DEFAULT_NAMESPACE = 'default';

/** A route with names in it, each of which stays one segment: route`job/${id}/plan`. */
export function route(parts: TemplateStringsArray, ...names: string[]): string {
  // A URL would drop these, or take them for a step up, and so reach another route.
  const lost = names.find((name) => /^\.{0,2}$/.test(name));
  if (lost !== undefined) throw new Error(`${JSON.stringify(lost)} is not a name.`);
  return String.raw(parts, ...names.map(encodeURIComponent));
}

/** Drover's API, in one namespace. An answer is taken to have the shape that its route documents. */
export class Api {
  readonly remote: Remote;
  readonly namespace: string | undefined;

  constructor(
    private readonly flags: ConnectionFlags,
    private readonly signal?: AbortSignal,
  ) {
    this.remote = remoteOf(flags);
    this.namespace = flags.namespace || undefined;
  }

  in(namespace: string | undefined, region = this.flags.region): Api {
    return new Api({ ...this.flags, namespace, region }, this.signal);
  }

  get spansNamespaces(): boolean {
    return this.namespace === ALL_NAMESPACES;
  }

  get<Answer>(path: string, query?: Query): Promise<Answer> {
    return this.json('GET', path, { query });
  }

  async list<Item>(path: string, query?: Query): Promise<Item[]> {
    const items = (await this.get<Item[] | null>(path, query)) ?? [];
    if (Array.isArray(items)) return items;
    throw new Error(`${this.remote.address} did not answer /v1/${path} with a list. Is that the right address?`);
  }

  put<Answer>(path: string, body: unknown = {}, query?: Query): Promise<Answer> {
    return this.json('PUT', path, { query, body });
  }

  delete<Answer>(path: string, query?: Query): Promise<Answer> {
    return this.json('DELETE', path, { query });
  }

  /** The index of the log's last commit. Any caller may read its own token, and that read is never behind. */
  async lastIndex(): Promise<number> {
    const answer = await this.open('GET', 'acl/token/self');
    return Number(answer.resume().headers['x-nomad-index']);
  }

  async *bytes(path: string, request: RemoteRequest, method = 'GET'): AsyncGenerator<Buffer> {
    yield* this.remote.chunks(await this.open(method, path, request));
  }

  async *frames<Frame>(path: string, query: Query): AsyncGenerator<Frame> {
    const splitter = new FrameSplitter();
    for await (const chunk of this.bytes(path, { query })) {
      for (const text of splitter.take(chunk)) yield this.remote.parse(text, path) as Frame;
      if (splitter.pending.length > MAX_ANSWER_BYTES) throw this.remote.tooLarge();
    }
  }

  private async json<Answer>(method: string, path: string, request: RemoteRequest): Promise<Answer> {
    return this.remote.parse(await this.remote.text(await this.open(method, path, request)), path) as Answer;
  }

  private async open(method: string, path: string, { query, body }: RemoteRequest = {}): Promise<IncomingMessage> {
    try {
      const request = { query: { namespace: this.namespace, ...query }, body, signal: this.signal };
      return await this.remote.open(method, path, request);
    } catch (error) {
      if (hasStatus(error, 404) && /^[\w ]+ not found$/.test(error.message)) {
        throw new RemoteError(error.status, `${error.message}, at /v1/${path}`);
      }
      if (!hasStatus(error, 403) || error.message !== 'Permission denied') throw error;
      const cause = this.remote.hasToken
        ? `The token is unknown, has expired, or may not ${method} /v1/${path}.`
        : 'Give a token in DROVER_TOKEN or NOMAD_TOKEN.';
      throw new RemoteError(error.status, `${error.message}. ${cause}`);
    }
  }
}

/** For what only adds to an answer: undefined if it is gone, or the token may not read it. */
export function optional<Value>(reading: Promise<Value>): Promise<Value | undefined> {
  return reading.catch((error: unknown) => {
    if (hasStatus(error, 403, 404)) return undefined;
    throw error;
  });
}
