import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { Readable } from 'node:stream';
import type { TlsFiles } from '#libs/transport';

/** Longer than a blocking query waits unless it is told to. */
const SILENCE_TIMEOUT_MS = 330_000;
const WITHOUT_BODY: ReadonlySet<number> = new Set([204, 205, 304]);

export interface Exchange {
  readonly method?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly tls?: TlsFiles | undefined;
}

/** It follows no redirect, which would carry a token elsewhere. */
export function open(url: URL | string, { body, tls, ...options }: Exchange = {}): Promise<IncomingMessage> {
  const request = String(url).startsWith('https:') ? httpsRequest : httpRequest;
  const length = body === undefined ? {} : { 'Content-Length': Buffer.byteLength(body) };
  const headers = { ...options.headers, ...length };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(url, { ...options, ...tls?.forClient(), headers, agent: false }, resolve);
    const giveUp = (): void => void outgoing.destroy(new Error(`no answer in ${SILENCE_TIMEOUT_MS / 1000} s`));
    outgoing.setTimeout(SILENCE_TIMEOUT_MS, giveUp).on('error', reject).end(body);
  });
}

/** The first use of `Response` loads all of `fetch`, so the commands that must start quickly do without. */
export function responseOf(answer: IncomingMessage): Response {
  const { statusCode: status = 502, headersDistinct } = answer;
  const pairs = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [name, values.join()]);
  if (WITHOUT_BODY.has(status)) answer.resume();
  return new Response(WITHOUT_BODY.has(status) ? null : Readable.toWeb(answer), { status, headers: pairs });
}

/** Like `fetch`, which cannot be given certificates. */
export async function exchange(url: URL | string, request?: Exchange): Promise<Response> {
  return responseOf(await open(url, request));
}
