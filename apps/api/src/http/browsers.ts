import type { IncomingMessage } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { refusalOfWebPage } from '#libs/transport';
import type { ApiOptions } from '../options.js';
import { HttpError } from './errors.js';

export type Identity = Pick<ApiOptions, 'allowedHosts' | 'tls'>;

export const BROWSER_HEADERS = {
  'X-Content-Type-Options': 'nosniff',
  'Content-Security-Policy': "default-src 'none'; frame-ancestors 'none'; sandbox",
  'Cross-Origin-Resource-Policy': 'same-origin',
};

export function isForUi({ routeOptions: { url } }: FastifyRequest): boolean {
  return url === '/ui' || url === '/ui/*';
}

/** The web UI's page is the same for everyone, and opening it changes nothing, so any site may link to it. */
function followsLink(request: FastifyRequest): boolean {
  if (request.method !== 'GET' || request.headers['sec-fetch-dest'] !== 'document') return false;
  return isForUi(request) || request.routeOptions.url === '/';
}

export function refusalOfBrowser(
  { headers }: Pick<IncomingMessage, 'headers'>,
  { allowedHosts, tls }: Identity,
): string | undefined {
  return refusalOfWebPage(headers, { hosts: allowedHosts ?? [], certificate: tls?.files.certificate });
}

/** Keeps foreign pages from sending requests, and any answer, such as a task's output, from becoming a page. */
export function keepBrowsersOut(request: FastifyRequest, reply: FastifyReply, identity: Identity): void {
  // On the raw response, so that streams carry them too.
  for (const [name, value] of Object.entries(BROWSER_HEADERS)) reply.raw.setHeader(name, value);
  const { headers } = request.raw;
  const refusal = refusalOfBrowser({ headers: followsLink(request) ? { host: headers.host } : headers }, identity);
  if (refusal !== undefined) throw new HttpError(403, refusal);
  // It would be foreign to the region that a request is forwarded to.
  if (headers.origin !== undefined) delete headers.origin;
}
