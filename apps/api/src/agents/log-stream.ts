import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { LogStart } from '#libs/client';
import { badRequest, HttpError, quote, type Query } from '../http/index.js';
import type { OutcomeOf } from './node-calls.js';

type Chunk = OutcomeOf<'log'>;

export interface LogRequest {
  readonly task: string;
  readonly stream: 'stdout' | 'stderr';
  readonly start: LogStart;
  readonly follow: boolean;
  /** Raw bytes in place of frames. */
  readonly plain: boolean;
}

export function parseLogRequest(query: Query): LogRequest {
  const [task, stream, origin = 'start'] = ['task', 'type', 'origin'].map((name) => query.text(name));
  if (task === undefined) throw badRequest('must provide task name');
  if (stream !== 'stdout' && stream !== 'stderr') throw badRequest('must provide log type (stdout/stderr)');
  if (origin !== 'start' && origin !== 'end') throw badRequest(`origin must be start or end, not ${quote(origin)}`);
  const start: LogStart = { origin, offset: query.whole('offset') ?? 0 };
  return { task, stream, start, follow: query.flag('follow'), plain: query.flag('plain') };
}

/** An empty frame is Nomad's heartbeat. */
function encode({ task, stream, plain }: LogRequest, { data, next }: Chunk): Buffer | string {
  if (plain) return Buffer.from(data, 'base64');
  if (data === '') return '{}';
  return JSON.stringify({ Data: data, File: `alloc/logs/${task}.${stream}.${next.file}`, Offset: next.offset });
}

/** Asks for each chunk only when the reader has taken the last, and no more once it has left. */
export async function streamLog(
  request: LogRequest,
  read: (from: LogStart, wait: boolean) => Promise<Chunk>,
  response: ServerResponse,
  abandoned: AbortSignal,
): Promise<void> {
  // Before the head, so that a refusal still gets its status.
  let chunk = await read(request.start, false);
  const type = request.plain ? 'text/plain; charset=utf-8' : 'application/json';
  response.writeHead(200, { 'Content-Type': type, 'X-Content-Type-Options': 'nosniff' }).flushHeaders();
  try {
    while (!abandoned.aborted && (request.follow || chunk.data !== '')) {
      if (!response.write(encode(request, chunk))) await once(response, 'drain', { signal: abandoned });
      chunk = await read(chunk.next, request.follow);
    }
  } catch (error) {
    // A followed log ends when its allocation is collected. Any other failure cuts the stream, so the reader can tell.
    const collected = request.follow && error instanceof HttpError && error.status === 404;
    if (!collected && !abandoned.aborted) throw error;
  }
  response.end();
}
