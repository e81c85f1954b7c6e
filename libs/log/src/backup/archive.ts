// An archive is gzipped lines of JSON: a header, each record of `events` as it was written, and a seal.
import { createHash } from 'node:crypto';
import { pipeline, Readable } from 'node:stream';
import { crc32, createGunzip, createGzip } from 'node:zlib';
import { z } from 'zod';
import { decode, family, formatLevelOf, record, type ValueOf } from '#libs/domain';
import { asError } from '../errors.js';
import type { RegionLog } from '../region/region-log.js';
import { readRange } from '../topics/read-range.js';
import { MAX_RECORD_BYTES, type Topics } from '../topics/topics.js';

/** Escaping a record, which is JSON already, at most doubles it. */
const MAX_LINE_BYTES = 2 * MAX_RECORD_BYTES + 1024;
/** Each piece is a trip to the compressor's thread. */
const PIECE_CHARACTERS = 64 * 1024;
const NEWLINE = 0x0a;

const whole = z.number().int().nonnegative();
const kinds = [
  record('header', 1, { region: z.string(), logId: z.string(), level: whole, records: whole, takenAtMs: whole }),
  record('entry', 1, { checksum: whole, text: z.string() }),
  // Of every line before it.
  record('seal', 1, { sha256: z.string() }),
];
const lines = family('archive line', kinds);
type Line = ValueOf<typeof kinds>;
export type ArchiveHeader = Extract<Line, { type: 'header' }>;

/** An archive is damaged, cut short, or no archive at all. */
export class ArchiveDamaged extends Error {
  override readonly name = 'ArchiveDamaged';
}

/** Fixes what an archive will hold: every write that has been answered. */
export async function planArchive(log: RegionLog): Promise<ArchiveHeader> {
  await log.caughtUp();
  const { region, state, topics } = log;
  const records = await topics.endOffset('events');
  const logId = state.position.logId ?? '';
  return { type: 'header', region, logId, level: formatLevelOf(state), records, takenAtMs: Date.now() };
}

/** Reads the log only as fast as the stream is read. The same header gives the same bytes. */
export function writeArchive(topics: Topics, header: ArchiveHeader, signal: AbortSignal): Readable {
  const source = Readable.from(pieces(topics, header, signal), { objectMode: false });
  // A failure reaches the reader through the last stream.
  return pipeline(source, createGzip(), () => undefined);
}

async function* pieces(topics: Topics, header: ArchiveHeader, signal: AbortSignal): AsyncIterable<string> {
  const encode = (line: Line): string => `${JSON.stringify(lines.stamp(line, header.level))}\n`;
  const hash = createHash('sha256');
  let piece = encode(header);
  for await (const { value } of readRange(topics, 'events', { from: 0, end: header.records }, signal)) {
    piece += encode({ type: 'entry', checksum: crc32(value), text: value });
    if (piece.length < PIECE_CHARACTERS) continue;
    hash.update(piece);
    yield piece;
    piece = '';
  }
  yield piece + encode({ type: 'seal', sha256: hash.update(piece).digest('hex') });
}

export interface ArchiveContents {
  readonly header: ArchiveHeader;
  readonly sha256: string;
}

/** Hands over each record in turn. Only its resolving says that the archive was whole. Throws `ArchiveDamaged`. */
export async function readArchive(
  source: Readable,
  onRecord: (text: string, offset: number) => void | Promise<void>,
): Promise<ArchiveContents> {
  const hash = createHash('sha256');
  let header: ArchiveHeader | undefined;
  let sha256: string | undefined;
  let offset = 0;
  for await (const bytes of linesOf(source)) {
    const line = decodeLine(bytes, header ? `The record at offset ${offset}` : "It is not Drover's: its header");
    if (sha256 !== undefined) throw new ArchiveDamaged('It goes on after its seal.');
    if (!header && line.type === 'header') {
      header = line;
    } else if (header && line.type === 'entry') {
      if (crc32(line.text) !== line.checksum)
        throw new ArchiveDamaged(`The record at offset ${offset} fails its checksum.`);
      await onRecord(line.text, offset++);
    } else if (header && line.type === 'seal') {
      if (offset !== header.records) throw new ArchiveDamaged(`It has ${offset} of its ${header.records} records.`);
      sha256 = hash.copy().digest('hex');
      if (sha256 !== line.sha256) throw new ArchiveDamaged('It fails its checksum as a whole.');
    } else {
      throw new ArchiveDamaged('It does not have one header, at its start.');
    }
    hash.update(bytes);
  }
  if (!header || sha256 === undefined) throw new ArchiveDamaged(`It is cut short, after ${offset} records.`);
  return { header, sha256 };
}

function decodeLine(bytes: Buffer, what: string): Line {
  try {
    return decode(lines.schema, bytes.toString());
  } catch (error) {
    throw new ArchiveDamaged(`${what} cannot be read. ${asError(error).message}`);
  }
}

/** Each with its newline. */
async function* linesOf(source: Readable): AsyncIterable<Buffer> {
  const unzipped: AsyncIterable<Buffer> = pipeline(source, createGunzip(), () => undefined);
  let parts: Buffer[] = [];
  let partBytes = 0;
  try {
    for await (let rest of unzipped) {
      for (let end = rest.indexOf(NEWLINE) + 1; end > 0; end = rest.indexOf(NEWLINE) + 1) {
        yield Buffer.concat([...parts, rest.subarray(0, end)]);
        [parts, partBytes, rest] = [[], 0, rest.subarray(end)];
      }
      parts.push(rest);
      partBytes += rest.length;
      if (partBytes > MAX_LINE_BYTES) throw new ArchiveDamaged('It has a line that is longer than any record.');
    }
  } catch (error) {
    const { code = '', message }: NodeJS.ErrnoException = asError(error);
    throw code.startsWith('Z_') ? new ArchiveDamaged(`It is not a whole gzip file (${message}).`) : error;
  }
  if (partBytes > 0) throw new ArchiveDamaged('It ends within a line.');
}
