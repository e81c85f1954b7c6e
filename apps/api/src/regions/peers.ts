import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { messageOf } from '#libs/errors';
import { explainTlsError, type TlsFiles } from '#libs/transport';
import { badRequest, FOR_HEADER, HttpError, MAX_HOPS, quote, regionsPassed, VIA_HEADER } from '../http/index.js';

const CONNECT_TIMEOUT_MS = 5_000;
/** Finds out that a peer has vanished under a quiet stream. */
const TCP_KEEPALIVE_MS = 30_000;
/** Each costs two sockets. */
const MAX_OPEN_REQUESTS = 10_000;
/** No record of the log is larger, and so no page of the feed. */
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;
/** An answer that trickles in is cut off after this. */
const MAX_ANSWER_MS = 60_000;

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|host)$/;

export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

export function tokenHeader(secret: string | undefined): IncomingHttpHeaders {
  return secret ? { 'x-nomad-token': secret } : {};
}

export interface PeerRequest {
  readonly method?: string;
  /** From `/v1/` on, with its query. */
  readonly url: string;
  readonly headers?: IncomingHttpHeaders;
  readonly body?: Buffer;
  /** If the peer agrees, the answer is a 101, and its socket is the caller's. */
  readonly webSocket?: boolean;
  /** How long the peer may take to begin its answer. */
  readonly patienceMs: number;
  readonly signal?: AbortSignal;
}

export interface PeerAnswer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join(', ');
  return messageOf(error);
}

/** The other regions. It is the only way out to them, and goes to no address but the configured ones. */
export class Peers {
  private readonly urls: ReadonlyMap<string, URL>;
  private openRequests = 0;

  constructor(
    readonly local: string,
    readonly authority: string,
    urls: ReadonlyMap<string, string>,
    /** The replication token. It never goes with a request that a client made. */
    readonly token: () => string | undefined = () => undefined,
    private readonly tls?: TlsFiles,
  ) {
    // Every region may be given the same list.
    this.urls = new Map([...urls].filter(([name]) => name !== local).map(([name, url]) => [name, new URL(url)]));
    if (!this.isAuthority && !this.has(authority)) {
      throw new Error(`The authoritative region "${authority}" is not among the peers`);
    }
  }

  get isAuthority(): boolean {
    return this.local === this.authority;
  }

  get names(): string[] {
    return [...this.urls.keys()].sort();
  }

  /** This region too. */
  get regions(): string[] {
    return [this.local, ...this.names].sort();
  }

  has(region: string): boolean {
    return this.urls.has(region);
  }

  urlOf(region: string): URL {
    const url = this.urls.get(region);
    if (!url) throw badRequest(`No path to region ${quote(region)}: the regions are ${this.regions.join(', ')}`);
    return url;
  }

  /** Resolves at the head of the answer. Each request has a new connection, so a failure to connect sent nothing. */
  async open(region: string, request: PeerRequest): Promise<IncomingMessage> {
    const { method = 'GET', url, body, patienceMs, signal } = request;
    const base = this.urlOf(region);
    const headers = this.headersFor(region, request);
    if (this.openRequests >= MAX_OPEN_REQUESTS) {
      throw new HttpError(429, `This API has ${MAX_OPEN_REQUESTS} requests open to other regions already; try again`);
    }
    const secure = base.protocol === 'https:';
    const path = base.pathname.replace(/\/$/, '') + url;
    const outgoing = (secure ? httpsRequest : httpRequest)(base, {
      method,
      path,
      headers,
      signal,
      agent: false,
      ...(secure && this.tls?.forClient()),
    });
    const giveUp = (what: string, ms: number): NodeJS.Timeout =>
      setTimeout(() => outgoing.destroy(new Error(`no ${what} within ${Math.round(ms / 1000)} s`)), ms);
    let connected = false;
    let timer = giveUp('connection', Math.min(CONNECT_TIMEOUT_MS, patienceMs));
    this.openRequests++;
    outgoing.once('close', () => this.openRequests--);
    outgoing.once('socket', (socket) =>
      socket.once(secure ? 'secureConnect' : 'connect', () => {
        connected = true;
        socket.setKeepAlive(true, TCP_KEEPALIVE_MS);
        clearTimeout(timer);
        timer = giveUp('answer', patienceMs);
      }),
    );
    try {
      return await new Promise((resolve, reject) => {
        outgoing.once('close', () => reject(new Error('the connection was closed')));
        outgoing.once('upgrade', (response, socket, head) => (socket.unshift(head), resolve(response)));
        outgoing.once('response', resolve).on('error', reject).end(body);
      });
    } catch (error) {
      throw this.failure(region, error, connected && method !== 'GET');
    } finally {
      clearTimeout(timer);
    }
  }

  /** A whole answer, of any status. */
  async ask(region: string, request: PeerRequest): Promise<PeerAnswer> {
    const headers = { ...request.headers, 'accept-encoding': 'identity' };
    const response = await this.open(region, { ...request, headers });
    const tooSlow = (): void => void response.destroy(new Error('its answer stalled'));
    const timer = setTimeout(tooSlow, MAX_ANSWER_MS);
    response.setTimeout(request.patienceMs, tooSlow);
    try {
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of response as AsyncIterable<Buffer>) {
        size += chunk.length;
        if (size > MAX_ANSWER_BYTES) throw new Error(`its answer is larger than ${MAX_ANSWER_BYTES} bytes`);
        chunks.push(chunk);
      }
      return { status: response.statusCode ?? 502, headers: response.headers, text: Buffer.concat(chunks).toString() };
    } catch (error) {
      throw this.failure(region, error, (request.method ?? 'GET') !== 'GET');
    } finally {
      clearTimeout(timer);
    }
  }

  /** A question of this region's own, whose answer must be a 200. Without a replication token it shows `fallback`. */
  async read(region: string, request: PeerRequest, fallback?: string): Promise<string> {
    const own = this.token();
    const { status, text } = await this.ask(region, { ...request, headers: tokenHeader(own ?? fallback) });
    // A certificate or a host name is refused with a 403 too.
    if (status === 403 && /Permission denied|token/i.test(text)) {
      const cause = own
        ? 'refuses the replication token, which must be a global management token'
        : `needs a token, and region "${this.local}" has no replication token (--replication-token-file)`;
      throw new HttpError(503, `${this.describe(region)} answered 403: ${quote(text)}. It ${cause}`);
    }
    if (status !== 200) throw new HttpError(503, `${this.describe(region)} answered ${status}: ${quote(text)}`);
    return text;
  }

  private headersFor(region: string, { headers = {}, body, webSocket }: PeerRequest): IncomingHttpHeaders {
    const passed = regionsPassed(headers);
    if (passed.includes(this.local) || passed.length >= MAX_HOPS) {
      const route = [...passed, this.local, region].join(' -> ');
      throw new HttpError(508, `Forwarding loop (${route}): the regions disagree on which is authoritative`);
    }
    return {
      ...endToEnd(headers),
      ...(webSocket && { connection: 'Upgrade', upgrade: 'websocket' }),
      'content-length': String(body?.length ?? 0),
      [VIA_HEADER]: [...passed, this.local].join(),
      [FOR_HEADER]: region,
    };
  }

  private describe(region: string): string {
    return `${region === this.authority ? 'The authoritative region' : 'Region'} "${region}"`;
  }

  private failure(region: string, error: unknown, mayHaveActed: boolean): HttpError {
    const [who, why] = [this.describe(region), explainTlsError(error) ?? reasonOf(error)];
    return mayHaveActed
      ? new HttpError(504, `${who} did not answer (${why}). The write may or may not have taken effect.`)
      : new HttpError(503, `${who} cannot be reached: ${why}`);
  }
}
