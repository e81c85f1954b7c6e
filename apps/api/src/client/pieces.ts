import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Origin } from '#libs/client';
import { badRequest, HttpError, quote, type Query } from '../http/index.js';

export type Pieces = AsyncGenerator<Buffer | string, void>;

export function parseOrigin(query: Query): Origin {
  const origin = query.text('origin') ?? 'start';
  if (origin !== 'start' && origin !== 'end') throw badRequest(`origin must be start or end, not ${quote(origin)}`);
  return { origin, offset: query.whole('offset') ?? 0 };
}

/**
 * Asks for each piece only when the reader has taken the last, and no more once it has left. A failure after the first
 * cuts the stream, so that the reader can tell. A task wrote these bytes, so a browser must never take them for a page.
 */
export async function sendPieces(
  pieces: Pieces,
  form: 'bytes' | 'frames',
  response: ServerResponse,
  abandoned: AbortSignal,
): Promise<void> {
  // Before the head, so that a refusal still gets its status.
  let piece = await pieces.next();
  const type = form === 'bytes' ? 'text/plain; charset=utf-8' : 'application/json';
  response.writeHead(200, { 'Content-Type': type, 'X-Content-Type-Options': 'nosniff' }).flushHeaders();
  try {
    while (!abandoned.aborted && !piece.done) {
      if (!response.write(piece.value)) await once(response, 'drain', { signal: abandoned });
      piece = await pieces.next();
    }
  } catch (error) {
    if (!abandoned.aborted) throw error;
  }
  response.end();
}

/** Undefined if what was being followed has been deleted. */
export function unlessGone<Chunk>(reading: Promise<Chunk>): Promise<Chunk | undefined> {
  return reading.catch((error: unknown) =>
    error instanceof HttpError && error.status === 404 ? undefined : Promise.reject(error),
  );
}
