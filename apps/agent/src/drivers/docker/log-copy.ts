// Copies a container's output from the engine's log to the task's, each byte once, however often the agent dies.
import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LogWriter } from '../../logs/log-writer.js';
import type { RunPlace } from '../driver.js';
import type { Engine } from './engine.js';
import { frameSplitter, lineSplitter, type Frame } from './frames.js';

/** Each message begins with its time, in nanoseconds and UTC, and a space. */
const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\.(\d{9})Z $/;
const STAMP_BYTES = 31;
const MARK_FILE = 'log-mark';
/** Every mark is this long, so that one write replaces the last. */
const MARK_BYTES = 192;
const NUMBERS_PER_STREAM = 6;
/** The engine finds these last messages at once, where a search by time reads its whole log. */
const RECENT_MESSAGES = 1000;

/** One stream, for one request to the engine. */
class StreamCopy {
  readonly writer: LogWriter;
  /** The time of the last message that was copied. The pieces of a long line share one, so they are counted. */
  private last: { seconds: number; nanos: number; count: number };
  /** Messages of that time that have yet to come again. Undefined once they are passed. */
  private repeats: number | undefined;
  /** Written after that message, by an agent that died before it could move the mark. */
  private surplusBytes: number;

  constructor(
    log: string,
    mark: readonly number[],
    private readonly isTerminal: boolean,
  ) {
    this.writer = new LogWriter(log);
    const { end } = this.writer;
    const [file = end.file, size = end.size, surplusBytes = 0, seconds = 0, nanos = 0, count = 0] = mark;
    this.last = { seconds, nanos, count };
    this.repeats = count;
    this.surplusBytes = surplusBytes + this.writer.bytesAfter({ file, size });
  }

  get mark(): number[] {
    const { seconds, nanos, count } = this.last;
    return [this.writer.end.file, this.writer.end.size, this.surplusBytes, seconds, nanos, count];
  }

  isOlder(message: Buffer): boolean {
    return this.read(message).order < 0;
  }

  /** What the task's log lacks of it. */
  fresh(message: Buffer): Buffer[] {
    const { stamp, seconds, nanos, order } = this.read(message);
    if (this.repeats !== undefined && (order < 0 || (order === 0 && this.repeats-- > 0))) return [];
    this.repeats = undefined;
    this.last = { seconds, nanos, count: order === 0 ? this.last.count + 1 : 1 };

    let text = message.subarray(stamp.length);
    if (this.isTerminal && stamp) text = Buffer.from(text.toString('latin1').replaceAll(stamp, ''), 'latin1');
    const skipped = Math.min(this.surplusBytes, text.length);
    this.surplusBytes -= skipped;
    return [text.subarray(skipped)];
  }

  private read(message: Buffer): { stamp: string; seconds: number; nanos: number; order: number } {
    const [stamp = '', date, fraction] = STAMP.exec(message.toString('latin1', 0, STAMP_BYTES)) ?? [];
    const { seconds, nanos } = date ? { seconds: Date.parse(`${date}Z`) / 1000, nanos: Number(fraction) } : this.last;
    return { stamp, seconds, nanos, order: seconds - this.last.seconds || nanos - this.last.nanos };
  }
}

/** Both streams, which share one mark: so whatever came before a message that was copied has been copied too. */
export class LogCopy {
  private readonly streams: Readonly<Record<Frame['stream'], StreamCopy>>;

  constructor(
    private readonly place: RunPlace,
    isTerminal: boolean,
  ) {
    const mark = place.files.numbers(MARK_FILE);
    this.streams = {
      stdout: new StreamCopy(`${place.logPrefix}.stdout`, mark.slice(0, NUMBERS_PER_STREAM), isTerminal),
      stderr: new StreamCopy(`${place.logPrefix}.stderr`, mark.slice(NUMBERS_PER_STREAM), isTerminal),
    };
    if (mark.length === 0) this.take([]);
  }

  hasCopied({ stream, data }: Frame): boolean {
    return this.streams[stream].isOlder(data);
  }

  take(frames: readonly Frame[]): void {
    const { files } = this.place;
    const [maxFileBytes = Infinity, maxFiles = Infinity] = files.numbers('limits');
    for (const [stream, copy] of Object.entries(this.streams)) {
      const pieces = frames.flatMap((frame) => (frame.stream === stream ? copy.fresh(frame.data) : []));
      if (pieces.length > 0 || frames.length === 0) copy.writer.append(pieces, maxFileBytes);
    }
    const copies = Object.values(this.streams);
    const line = copies.flatMap((copy) => copy.mark).join(' ');
    const descriptor = openSync(join(files.directory, MARK_FILE), constants.O_WRONLY | constants.O_CREAT);
    try {
      writeFileSync(descriptor, `${line.padEnd(MARK_BYTES)}\n`);
    } finally {
      closeSync(descriptor);
    }
    // Only now, since the surplus is measured from the file that the mark names.
    for (const copy of copies) copy.writer.prune(maxFiles);
  }
}

export interface LogSource {
  readonly engine: Engine;
  readonly id: string;
  readonly isTerminal: boolean;
}

/** Copies what has not been copied. With `follow`, it goes on until the container stops or the engine hangs up. */
export async function copyLogs(source: LogSource, place: RunPlace, follow: boolean, abort: AbortSignal): Promise<void> {
  const { engine, id, isTerminal } = source;
  const isBegun = place.files.numbers(MARK_FILE).length > 0;
  const copy = new LogCopy(place, isTerminal);
  /** False if those messages do not reach back to what was copied. */
  const copyLast = async (tail: number | 'all'): Promise<boolean> => {
    const query = { stdout: '1', stderr: '1', timestamps: '1', follow: String(follow), tail: String(tail) };
    const split = isTerminal ? lineSplitter() : frameSplitter();
    let joinsUp = tail === 'all';
    for await (const chunk of await engine.stream('GET', `/containers/${id}/logs`, { query, abort, isLong: true })) {
      abort.throwIfAborted();
      const frames = split(chunk);
      if (!frames[0]) continue;
      joinsUp ||= copy.hasCopied(frames[0]);
      if (!joinsUp) return false;
      copy.take(frames);
    }
    if (joinsUp && !follow) copy.take(split(Buffer.alloc(0)));
    return joinsUp;
  };
  if (!isBegun || !(await copyLast(RECENT_MESSAGES))) await copyLast('all');
}
