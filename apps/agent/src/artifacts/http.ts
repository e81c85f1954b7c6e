import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { LookupFunction } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { listedDigest, type Digest, type HttpSource } from '#libs/domain';
import { allowedAddresses } from './addresses.js';
import type { Fetching } from './limits.js';

const REDIRECTS = [301, 302, 303, 307, 308];
/** Any other header of the job's may be a credential, and goes only to the server that the job named. */
const HARMLESS_HEADERS = ['accept', 'user-agent'];
/** Some 10,000 lines. */
const MAX_CHECKSUM_LIST_BYTES = 1024 * 1024;

async function send(url: URL, headers: Record<string, string>, fetching: Fetching): Promise<IncomingMessage> {
  if (!/^https?:$/.test(url.protocol)) throw new Error(`it redirects to a ${url.protocol} URL`);
  const addresses = await allowedAddresses(url.hostname, fetching);
  const lookup: LookupFunction = (_host, { all }, answer) =>
    all ? answer(null, addresses) : answer(null, addresses[0]?.address ?? '', addresses[0]?.family);
  const { abort: signal, insecure, limits } = fetching;
  const options = { headers, lookup, signal, agent: false, rejectUnauthorized: !insecure, timeout: limits.silenceMs };
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options);
    request.on('timeout', () =>
      (response ?? request).destroy(new Error(`the server sent nothing for ${limits.silenceMs / 1000}s`)),
    );
    request.on('close', () => reject(new Error('the connection closed without an answer')));
    request
      .on('response', (answer) => resolve((response = answer)))
      .on('error', reject)
      .end();
  });
}

/** Follows redirects, vetting each. `origin` is the server that the job's headers are for. */
export async function get(
  start: string,
  origin: string,
  fetching: Fetching,
): Promise<{ url: URL; response: IncomingMessage }> {
  let url = new URL(start);
  for (let redirects = 0; redirects <= fetching.limits.maxRedirects; redirects++) {
    const given = Object.entries(fetching.headers)
      .map(([name, value]) => [name.toLowerCase(), value] as const)
      .filter(([name]) => url.origin === origin || HARMLESS_HEADERS.includes(name));
    const response = await send(url, { 'user-agent': 'Drover', ...Object.fromEntries(given) }, fetching);
    const { statusCode = 0, headers } = response;
    if (statusCode >= 200 && statusCode < 300) return { url, response };
    response.destroy();
    if (!REDIRECTS.includes(statusCode) || !headers.location) throw new Error(`bad response code: ${statusCode}`);
    const next = new URL(headers.location, url);
    if (next.origin === url.origin && !next.username) [next.username, next.password] = [url.username, url.password];
    url = next;
  }
  throw new Error(`it redirects more than ${fetching.limits.maxRedirects} times`);
}

async function* bodyOf(response: IncomingMessage, maxBytes: number): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new Error(`it is larger than ${maxBytes} bytes`);
    yield chunk;
  }
}

async function expectedDigest({ checksum, url, fileName }: HttpSource, fetching: Fetching): Promise<Digest | null> {
  if (!checksum || !('listUrl' in checksum)) return checksum;
  const { origin, pathname } = new URL(url);
  const list = await get(checksum.listUrl, origin, fetching)
    .then(({ response }) => buffer(bodyOf(response, MAX_CHECKSUM_LIST_BYTES)))
    .catch((error: Error) => Promise.reject(new Error(`cannot read its checksum file: ${error.message}`)));
  const digest = listedDigest(list.toString(), [fileName, pathname.split('/').at(-1) ?? '']);
  if (!digest) throw new Error(`its checksum file has no line for ${JSON.stringify(fileName)}`);
  return digest;
}

/** Saves the source at `path`, and throws unless it matches its checksum. */
export async function download(source: HttpSource, path: string, fetching: Fetching): Promise<void> {
  const expected = await expectedDigest(source, fetching);
  const hash = expected && createHash(expected.algorithm);
  const { response } = await get(source.url, new URL(source.url).origin, fetching);
  async function* hashed(): AsyncIterable<Buffer> {
    for await (const chunk of bodyOf(response, fetching.limits.maxBytes)) {
      hash?.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed, createWriteStream(path)).catch((error: Error) => {
    response.destroy();
    throw error.message === 'aborted' ? new Error('the connection closed before the whole file had come') : error;
  });
  const actual = hash?.digest('hex');
  if (expected && actual !== expected.hex) {
    throw new Error(`checksums did not match: expected ${expected.algorithm}:${expected.hex}, got ${actual}`);
  }
}
