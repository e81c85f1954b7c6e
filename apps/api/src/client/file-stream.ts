import type { FileStart, Origin, OutcomeOf } from '#libs/client';
import { HttpError } from '../http/index.js';
import { unlessGone, type Pieces } from './pieces.js';

type Chunk = OutcomeOf<'file'>;
export type ReadFile = (from: FileStart, wait: boolean) => Promise<Chunk>;

/** No further than the file's end when it was first read, so that one that keeps growing still ends. */
export async function* fileBytes(read: ReadFile, offset = 0, limit = Infinity): Pieces {
  let chunk = await read({ origin: 'start', offset }, false);
  let left = Math.min(limit, chunk.size - offset);
  while (left > 0) {
    if (chunk.rewound || chunk.data === '') throw new HttpError(409, 'The file changed while it was read');
    const bytes = Buffer.from(chunk.data, 'base64').subarray(0, left);
    yield bytes;
    left -= bytes.length;
    if (left > 0) chunk = await read(chunk.next, false);
  }
}

/** A file that another has replaced, as a template's is, counts as truncated. An empty frame is a heartbeat. */
export async function* fileFrames(read: ReadFile, File: string, start: Origin, follow: boolean): Pieces {
  let chunk: Chunk | undefined = await read(start, false);
  while (chunk) {
    const { data, next, rewound }: Chunk = chunk;
    if (rewound) yield JSON.stringify({ File, FileEvent: 'file truncated' });
    if (data === '' && !follow) return;
    yield JSON.stringify(data === '' ? {} : { Data: data, File, Offset: next.offset });
    chunk = await unlessGone(read(next, follow));
  }
  yield JSON.stringify({ File, FileEvent: 'file deleted' });
}
