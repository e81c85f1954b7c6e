import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream';
import { badRequest, HttpError, quote } from './errors.js';

/** Leaves room in a commit of 4 MiB for a job's defaults and its evaluation. */
export const MAX_BODY_BYTES = 3 * 1024 * 1024;
/** A client that is cut off while it sends never sees the answer, so the rest of a refused body is dropped for this long. */
const DISCARD_MS = 1000;
/** A body fails after this many checks without a new byte. Counting them forgives a pause of our own. */
const MAX_SILENT_CHECKS = 10;
const CHECK_INTERVAL_MS = 1000;
/** A chunk costs far more than its bytes, so a body that comes a byte at a time is joined as it comes. */
const MAX_CHUNKS = 1024;

const bytesRead = new WeakMap<IncomingMessage, Buffer>();

/** The body that has been read, as it was sent. Undefined if there was none. */
export function bytesOf(request: IncomingMessage): Buffer | undefined {
  const bytes = bytesRead.get(request);
  return bytes?.length ? bytes : undefined;
}

function checkSize(size: number): void {
  if (size <= MAX_BODY_BYTES) return;
  throw new HttpError(413, `Request body is too large: the limit is ${MAX_BODY_BYTES} bytes (3 MiB)`);
}

function checkHead({ headers }: IncomingMessage): void {
  checkSize(Number(headers['content-length'] ?? 0));
  const encoding = headers['content-encoding'];
  if (encoding && encoding.toLowerCase() !== 'identity') {
    throw badRequest(`Drover does not support the Content-Encoding ${quote(encoding)}; send the body uncompressed`);
  }
}

function collect(request: IncomingMessage, onSize: (bytes: number) => void): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let chunks: Buffer[] = [];
    let size = 0;
    let silentChecks = 0;
    const finish = (error?: unknown): void => {
      clearInterval(checks);
      stopWatching();
      request.off('data', take);
      if (error) reject(error);
      else resolve(Buffer.concat([...parts, ...chunks]));
    };
    const take = (chunk: Buffer): void => {
      silentChecks = 0;
      try {
        checkSize((size += chunk.length));
        onSize(size);
      } catch (error) {
        return finish(error);
      }
      if (chunks.push(chunk) < MAX_CHUNKS) return;
      parts.push(Buffer.concat(chunks));
      chunks = [];
    };
    const checks = setInterval(() => {
      if (++silentChecks >= MAX_SILENT_CHECKS) finish(new HttpError(408, 'Request body stopped arriving'));
    }, CHECK_INTERVAL_MS);
    const stopWatching = finished(request, (error) => finish(error && badRequest('Request body ended early')));
    request.on('data', take);
  });
}

function discard(request: IncomingMessage): Promise<void> {
  return new Promise((resolve) =>
    finished(request.resume(), { signal: AbortSignal.timeout(DISCARD_MS) }, () => resolve()),
  );
}

/** Reads a body once. `onSize` is told how much has come, and may throw to refuse the rest. */
export async function readBytes(
  request: IncomingMessage,
  onSize: (bytes: number) => void = () => undefined,
): Promise<Buffer> {
  try {
    checkHead(request);
    const bytes = bytesRead.get(request) ?? (await collect(request, onSize));
    bytesRead.set(request, bytes);
    return bytes;
  } catch (error) {
    await discard(request);
    throw error;
  }
}
