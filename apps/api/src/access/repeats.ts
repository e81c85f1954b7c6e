import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { messageOf } from '#libs/errors';
import type { RegionLog } from '#libs/log';
import { BROWSER_HEADERS, type Call } from '../http/index.js';

/** Each holds an answer of up to 32 KiB. */
const MAX_REMEMBERED = 1024;
const MAX_SIGNATURE_LENGTH = 2048;
/** Past this many, a repeat takes the usual way, and meets its limits. */
const MAX_WAITING = 1024;
/** Then each passes every check again, and an idle API remembers none. */
const FORGET_AFTER_MS = 5000;

/** A small answer, as it is sent. */
export interface Ready {
  readonly body: string;
  /** Names and values, in turn. */
  readonly head: string[];
}

interface First {
  readonly isStale: boolean;
  /** Undefined unless the answer is at hand, and the caller would be let in again. */
  readonly ready: () => Ready | undefined;
}

export function readyToSend(body: string, type: string, headers: Readonly<Record<string, string>> = {}): Ready {
  const own = { 'Content-Type': `${type}; charset=utf-8`, 'Content-Length': String(Buffer.byteLength(body)) };
  return { body, head: Object.entries({ ...BROWSER_HEADERS, ...headers, ...own }).flat() };
}

function signatureOf({ url, rawHeaders }: IncomingMessage): string {
  return `${url}\n${rawHeaders.join('\n')}`;
}

function send(response: ServerResponse, status: number, { head, body }: Ready): void {
  response.writeHead(status, head).end(body);
}

/**
 * Answers a GET that repeats a recent one, header for header, without routing it, which is a third of its cost. Routing
 * would come to the same handler. What can have changed since is the answer and the caller's rights, and `ready` checks both.
 */
export class Repeats {
  private readonly firsts = new Map<string, First>();
  private waiting = 0;

  constructor(private readonly log: Pick<RegionLog, 'caughtUp'>) {}

  remember({ message, query }: Call, ready: First['ready']): void {
    const signature = signatureOf(message);
    if (message.method !== 'GET' || signature.length > MAX_SIGNATURE_LENGTH || this.firsts.size >= MAX_REMEMBERED)
      return;
    if (this.firsts.size === 0) setTimeout(() => this.firsts.clear(), FORGET_AFTER_MS).unref();
    this.firsts.set(signature, { isStale: query.flag('stale'), ready });
  }

  /** A listener that leaves every other request to `route`. */
  before(route: RequestListener): RequestListener {
    return (request, response) => {
      const mayRepeat = request.method === 'GET' && this.firsts.size > 0 && this.waiting < MAX_WAITING;
      const first = mayRepeat ? this.firsts.get(signatureOf(request)) : undefined;
      const ready = first?.ready();
      if (!first || !ready) route(request, response);
      else if (first.isStale) send(response, 200, ready);
      else void this.answer(first, response, () => route(request, response));
    };
  }

  private async answer(first: First, response: ServerResponse, route: () => void): Promise<void> {
    this.waiting++;
    try {
      await this.log.caughtUp();
    } catch (error) {
      return send(response, 503, readyToSend(messageOf(error), 'text/plain'));
    } finally {
      this.waiting--;
    }
    const ready = first.ready();
    if (ready) send(response, 200, ready);
    else route();
  }
}
