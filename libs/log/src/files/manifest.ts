import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { decode } from '#libs/domain';
import { writeWhole } from '#libs/durable';
import { nullIfMissing } from '#libs/errors';
import { LogDamaged } from '../errors.js';
import { FORMAT_VERSION } from './format.js';
import { unknownFormat } from './segment.js';

/** Which segments a topic has. Without it, the loss of the first or the last would pass for a shorter log. */
export interface Manifest {
  readonly firstOffset: number;
  /** Their base offsets, in order. */
  readonly segments: readonly number[];
}

const versioned = z.object({ version: z.number() });
const stored = z.object({ firstOffset: z.number(), segments: z.array(z.number()), checksum: z.number() });

export function manifestPath(directory: string): string {
  return join(directory, 'manifest.json');
}

function checksumOf({ firstOffset, segments }: Manifest): number {
  return crc32(JSON.stringify([firstOffset, segments]));
}

export function writeManifest(directory: string, manifest: Manifest): Promise<void> {
  const text = JSON.stringify({ version: FORMAT_VERSION, ...manifest, checksum: checksumOf(manifest) });
  return writeWhole(manifestPath(directory), `${text}\n`);
}

export async function readManifest(directory: string): Promise<Manifest | null> {
  const path = manifestPath(directory);
  const text = await readFile(path, 'utf8').catch(nullIfMissing);
  if (text === null) return null;
  const parse = <Value>(schema: z.ZodType<Value>): Value => {
    try {
      return decode(schema, text);
    } catch {
      throw new LogDamaged(`${path} is damaged: it is not a list of segments.`);
    }
  };
  const { version } = parse(versioned);
  if (version !== FORMAT_VERSION) throw unknownFormat(path, version);
  const { checksum, ...manifest } = parse(stored);
  if (checksum !== checksumOf(manifest)) throw new LogDamaged(`${path} is damaged: it fails its checksum.`);
  return manifest;
}
