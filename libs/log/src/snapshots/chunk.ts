import { promisify } from 'node:util';
import { crc32, gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import { decode, DecodeError } from '#libs/domain';

const CHUNK_VERSION = 1;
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

const chunkSchema = z.object({ snapshot: headSchema, part: whole, last: z.boolean(), data: z.string() });
/** One record of the `snapshots` topic. `data` is the next piece of the state's lines, gzipped, in base64. */
export type Chunk = z.infer<typeof chunkSchema>;

const envelopeSchema = z.looseObject({ type: z.literal('snapshot-chunk'), v: z.number() });

function checksumOf({ snapshot, part, last, data }: Chunk): number {
  const { id, logId, epoch, index, offset, lastChecksum } = snapshot;
  return crc32(data, crc32(JSON.stringify([id, logId, epoch, index, offset, lastChecksum, part, last])));
}

export function encodeChunk(chunk: Chunk): string {
  return JSON.stringify({ type: 'snapshot-chunk', v: CHUNK_VERSION, checksum: checksumOf(chunk), ...chunk });
}

/** Null for a damaged chunk, which can be done without. Throws `DecodeError` on a version from a later release. */
export function decodeChunk(text: string, offset: number): Chunk | null {
  let envelope: z.infer<typeof envelopeSchema>;
  try {
    envelope = decode(envelopeSchema, text);
  } catch {
    return null;
  }
  if (envelope.v !== CHUNK_VERSION) {
    throw new DecodeError(
      `The record at offset ${offset} of the snapshots topic has version ${envelope.v}, and this Drover knows up to ` +
        `${CHUNK_VERSION}. Upgrade it to the release that wrote the record.`,
    );
  }
  const { data: chunk } = chunkSchema.safeParse(envelope);
  return chunk && checksumOf(chunk) === envelope.checksum ? chunk : null;
}

export async function pack(bytes: Buffer): Promise<string> {
  return (await promisify(gzip)(bytes)).toString('base64');
}

export function unpack(data: string): Promise<Buffer> {
  return promisify(gunzip)(Buffer.from(data, 'base64'));
}
