import type { LogStart, OutcomeOf } from '#libs/client';
import { badRequest, type Query } from '../http/index.js';
import { parseOrigin, unlessGone, type Pieces } from './pieces.js';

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
  const [task, stream] = [query.text('task'), query.text('type')];
  if (task === undefined) throw badRequest('must provide task name');
  if (stream !== 'stdout' && stream !== 'stderr') throw badRequest('must provide log type (stdout/stderr)');
  return { task, stream, start: parseOrigin(query), follow: query.flag('follow'), plain: query.flag('plain') };
}

/** An empty frame is Nomad's heartbeat. */
function encode({ task, stream, plain }: LogRequest, { data, next }: Chunk): Buffer | string {
  if (plain) return Buffer.from(data, 'base64');
  if (data === '') return '{}';
  return JSON.stringify({ Data: data, File: `alloc/logs/${task}.${stream}.${next.file}`, Offset: next.offset });
}

/** A followed log ends when its allocation is collected. */
export async function* logPieces(request: LogRequest, read: (from: LogStart, wait: boolean) => Promise<Chunk>): Pieces {
  let chunk: Chunk | undefined = await read(request.start, false);
  while (chunk && (request.follow || chunk.data !== '')) {
    yield encode(request, chunk);
    chunk = await (request.follow ? unlessGone(read(chunk.next, true)) : read(chunk.next, false));
  }
}
