import { promisify } from 'node:util';
import { crc32, gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import { decode, DecodeError, family, record, type ValueOf } from '#libs/domain';

const whole = z.number().int().nonnegative();

/** What every chunk of one snapshot says about it. */
const headSchema = z.object({
  id: z.string(),
  logId: z.string(),
  epoch: whole,
  index: whole,
  /** Of the first record of `events` that the snapshot does not hold. */
  offset: whole,
  /** Of the record before `offset`. */
  lastChecksum: whole,
});
export type SnapshotHead = z.infer<typeof headSchema>;

const kinds = [
  // `data` is the next piece of the state's lines, gzipped, in base64.
  record('snapshot-chunk', 1, {
    checksum: whole,
    snapshot: headSchema,
    part: whole,
    last: z.boolean(),
    data: z.string(),
  }),
  record('restoring', 1, { sha256: z.string() }),
];
const records = family('snapshot record', kinds);

/** One record of the `snapshots` topic. */
type Stored = ValueOf<typeof kinds>;
export type Chunk = Omit<Extract<Stored, { type: 'snapshot-chunk' }>, 'type' | 'checksum'>;

const envelopeSchema = z.object({ type: z.string(), v: z.number() });

function checksumOf({ snapshot, part, last, data }: Chunk): number {
  const { id, logId, epoch, index, offset, lastChecksum } = snapshot;
  return crc32(data, crc32(JSON.stringify([id, logId, epoch, index, offset, lastChecksum, part, last])));
}

export function encodeStored(stored: Stored, level?: number): string {
  return JSON.stringify(records.stamp(stored, level));
}

export function encodeChunk(chunk: Chunk, level?: number): string {
  return encodeStored({ ...chunk, type: 'snapshot-chunk', checksum: checksumOf(chunk) }, level);
}

function decodeOrNull<Value>(schema: z.ZodType<Value>, text: string): Value | null {
  try {
    return decode(schema, text);
  } catch (error) {
    if (error instanceof DecodeError) return null;
    throw error;
  }
}

/** Null for a damaged record, which can be done without. Throws `DecodeError` on a version from a later release. */
export function decodeStored(text: string, offset: number): Stored | null {
  const stored = decodeOrNull(records.schema, text);
  if (stored) return stored;
  const envelope = decodeOrNull(envelopeSchema, text);
  const known = kinds.find(({ type }) => type === envelope?.type);
  if (!envelope || !known || envelope.v <= known.version) return null;
  throw new DecodeError(
    `The record at offset ${offset} of the snapshots topic has version ${envelope.v}, and this Drover knows up to ` +
      `${known.version}. Upgrade it to the release that wrote the record.`,
  );
}

/** Null for anything but a sound chunk. */
export function decodeChunk(text: string, offset: number): Chunk | null {
  const stored = decodeStored(text, offset);
  return stored?.type === 'snapshot-chunk' && checksumOf(stored) === stored.checksum ? stored : null;
}

export async function pack(bytes: Buffer): Promise<string> {
  return (await promisify(gzip)(bytes)).toString('base64');
}

export function unpack(data: string): Promise<Buffer> {
  return promisify(gunzip)(Buffer.from(data, 'base64'));
}
