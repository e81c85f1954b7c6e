import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOG_WAIT_MS, MAX_LOG_CHUNK_BYTES, type LogPosition, type LogStart } from '#libs/client';
import { openRegular } from '../disk/inside.js';
import { logIndexes } from './log-files.js';

const FOLLOW_POLL_MS = 100;

export interface LogChunk {
  /** Empty at the end of the log. */
  readonly data: Buffer;
  readonly next: LogPosition;
}

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** An offset counts across the files that are left, and stops at either end. */
function locate(log: string, start: LogStart): LogPosition {
  if ('file' in start) return start;
  const files = logIndexes(log).map((file) => ({ file, size: sizeOf(`${log}.${file}`) }));
  const last = files.at(-1) ?? { file: 0, size: 0 };
  // What `nomad alloc logs -f` sends, and for which Nomad gives the whole of the current file.
  if (start.origin === 'end' && start.offset === 0) return { file: last.file, offset: 0 };

  const total = files.reduce((sum, { size }) => sum + size, 0);
  let offset = start.origin === 'start' ? start.offset : Math.max(0, total - start.offset);
  for (const { file, size } of files) {
    if (offset < size) return { file, offset };
    offset -= size;
  }
  return { file: last.file, offset: last.size };
}

async function readBytes(path: string, offset: number, length: number): Promise<Buffer> {
  const handle = await openRegular(path).then(
    ({ handle }) => handle,
    (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    },
  );
  if (!handle) return Buffer.alloc(0);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, offset);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

async function readChunk(log: string, from: LogPosition): Promise<LogChunk> {
  // Listed before reading: a file that has a successor by then will not grow after we have seen its end.
  const later = logIndexes(log).filter((file) => file > from.file);
  let next = from;
  for (const { file, offset: wanted } of [from, ...later.map((index) => ({ file: index, offset: 0 }))]) {
    const size = sizeOf(`${log}.${file}`);
    const offset = wanted > size ? 0 : wanted; // Someone has truncated it.
    next = { file, offset };
    if (offset === size) continue;
    const data = await readBytes(`${log}.${file}`, offset, Math.min(size - offset, MAX_LOG_CHUNK_BYTES));
    if (data.length > 0) return { data, next: { file, offset: offset + data.length } };
  }
  return { data: Buffer.alloc(0), next };
}

/** The next bytes of a log, across rotation. With `wait`, it gives a log at its end a moment to grow. */
export async function readLog(log: string, start: LogStart, wait: boolean): Promise<LogChunk> {
  let chunk = await readChunk(log, locate(log, start));
  for (let waitedMs = 0; wait && chunk.data.length === 0 && waitedMs < LOG_WAIT_MS; waitedMs += FOLLOW_POLL_MS) {
    await sleep(FOLLOW_POLL_MS);
    chunk = await readChunk(log, chunk.next);
  }
  return chunk;
}
