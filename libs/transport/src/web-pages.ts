// A browser sends a page's requests to any address, loopback included, so listening there keeps no page out.
import type { X509Certificate } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';

/** What a server goes by, besides its addresses and `localhost`. */
export interface KnownNames {
  /** In lower case. `*.example.com` stands for all below it, and `*` for any. */
  readonly hosts: readonly string[];
  readonly certificate?: X509Certificate | undefined;
}

const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+?)\.?)(?::\d*)?$/;

function isKnown(name: string, { hosts, certificate }: KnownNames): boolean {
  if (isIP(name) || name === 'localhost' || name.endsWith('.localhost')) return true;
  if (hosts.some((host) => (host.startsWith('*') ? name.endsWith(host.slice(1)) : name === host))) return true;
  return certificate?.checkHost(name) !== undefined;
}

/** A page whose own name now resolves to this server is of the same origin, to the browser. Only `Host` tells. */
function refusalOfHost(host: string, names: KnownNames): string | undefined {
  const [, address, name = address] = HOST.exec(host.toLowerCase()) ?? [];
  if (name === undefined) return 'The Host header is not a host and port';
  if (isKnown(name, names)) return undefined;
  return `Unknown host name, refused against DNS rebinding. If it is right, give the API --allow-host ${name}`;
}

/** Why a request may be a foreign page's doing, or undefined if it cannot be. */
export function refusalOfWebPage(headers: IncomingHttpHeaders, names: KnownNames): string | undefined {
  const { host, origin, 'sec-fetch-site': site = 'none' } = headers;
  const isOwnOrigin = origin === undefined || (URL.canParse(origin) && new URL(origin).host === (host ?? null));
  if (!isOwnOrigin || (site !== 'none' && site !== 'same-origin')) {
    return 'A web page of another origin may not use this API';
  }
  return host === undefined ? undefined : refusalOfHost(host, names);
}
