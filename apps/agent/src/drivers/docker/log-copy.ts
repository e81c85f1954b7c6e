// Copies a container's output from the engine's log to the task's, each byte once, however often the agent dies.
import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LogWriter, type LogEnd } from '../../logs/log-writer.js';
import type { RunPlace } from '../driver.js';
import type { Engine } from './engine.js';
import { frameSplitter, lineSplitter, type Frame } from './frames.js';

const STREAMS = ['stdout', 'stderr'] as const;
/** Each message begins with its time, in nanoseconds and UTC, and a space. */
const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\.(\d{9})Z $/;
const STAMP_BYTES = 31;
/** Every mark is this long, so that one write replaces the last. */
const MARK_BYTES = 96;

/** The last message that was copied, and where it ended in the task's log. */
interface Mark extends LogEnd {
  /** The pieces of a long line share one time, so they are counted. */
  readonly seconds: number;
  readonly nanos: number;
  readonly count: number;
}

/** One stream, for one request to the engine. */
class StreamCopy {
  private readonly writer: LogWriter;
  private readonly markName: string;
  mark: Mark;
  /** Messages at the mark's time that have yet to come again. Undefined once the mark is passed. */
  private repeats: number | undefined;
  /** Written after the mark, by an agent that died before it could move it. */
  private surplusBytes: number;

  constructor(
    stream: Frame['stream'],
    private readonly place: RunPlace,
  ) {
    this.writer = new LogWriter(`${place.logPrefix}.${stream}`);
    this.markName = `${stream}-mark`;
    const { end } = this.writer;
    const [file = end.file, size = end.size, seconds = 0, nanos = 0, count = 0] = place.files.numbers(this.markName);
    this.mark = { file, size, seconds, nanos, count };
    this.repeats = count;
    this.surplusBytes = this.writer.bytesAfter(this.mark);
    if (seconds === 0 && this.surplusBytes === 0) this.store([]);
  }

  take(messages: readonly Buffer[], isTerminal: boolean): void {
    const pieces = messages.flatMap((message) => this.fresh(message, isTerminal) ?? []);
    if (pieces.length > 0 && this.surplusBytes === 0) this.store(pieces);
  }

  private fresh(message: Buffer, isTerminal: boolean): Buffer | undefined {
    const stamp = message.toString('latin1', 0, STAMP_BYTES);
    const [, date, fraction] = STAMP.exec(stamp) ?? [];
    const { seconds, nanos } = date ? { seconds: Date.parse(`${date}Z`) / 1000, nanos: Number(fraction) } : this.mark;
    const order = seconds - this.mark.seconds || nanos - this.mark.nanos;
    if (this.repeats !== undefined && (order < 0 || (order === 0 && this.repeats-- > 0))) return undefined;
    this.repeats = undefined;
    this.mark = { ...this.mark, seconds, nanos, count: order === 0 ? this.mark.count + 1 : 1 };

    let text = date ? message.subarray(STAMP_BYTES) : message;
    if (isTerminal && date) text = Buffer.from(text.toString('latin1').replaceAll(stamp, ''), 'latin1');
    const skipped = Math.min(this.surplusBytes, text.length);
    this.surplusBytes -= skipped;
    return text.subarray(skipped);
  }

  private store(pieces: readonly Buffer[]): void {
    const { files } = this.place;
    const [maxFileBytes = Infinity, maxFiles = Infinity] = files.numbers('limits');
    this.writer.append(pieces, maxFileBytes);
    const { file, size, seconds, nanos, count } = (this.mark = { ...this.mark, ...this.writer.end });
    const line = `${[file, size, seconds, nanos, count].join(' ').padEnd(MARK_BYTES)}\n`;
    const path = join(files.directory, this.markName);
    const descriptor = openSync(path, constants.O_WRONLY | constants.O_CREAT);
    try {
      writeFileSync(descriptor, line);
    } finally {
      closeSync(descriptor);
    }
    // Only now, since the surplus is measured from the file that the mark names.
    this.writer.prune(maxFiles);
  }
}

export interface LogSource {
  readonly engine: Engine;
  readonly id: string;
  readonly isTerminal: boolean;
}

/** Copies what has not been copied. With `follow`, it goes on until the container stops or the engine hangs up. */
export async function copyLogs(
  { engine, id, isTerminal }: LogSource,
  place: RunPlace,
  follow: boolean,
  abort: AbortSignal,
): Promise<void> {
  const copies = STREAMS.map((stream) => ({ stream, copy: new StreamCopy(stream, place) }));
  const since = String(Math.min(...copies.map(({ copy }) => copy.mark.seconds)));
  const query = { stdout: '1', stderr: '1', timestamps: '1', follow: String(follow), since };
  const split = isTerminal ? lineSplitter() : frameSplitter();
  const take = (chunk: Buffer): void => {
    abort.throwIfAborted();
    const frames = split(chunk);
    for (const { stream, copy } of copies) {
      copy.take(
        frames.filter((frame) => frame.stream === stream).map((frame) => frame.data),
        isTerminal,
      );
    }
  };
  for await (const chunk of await engine.stream('GET', `/containers/${id}/logs`, { query, abort })) take(chunk);
  if (!follow) take(Buffer.alloc(0));
}
