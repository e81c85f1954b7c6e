import { readdir, stat } from 'node:fs/promises';
import { nullIfMissing } from '#libs/errors';
import { LogDamaged } from '../errors.js';
import { SEGMENT_HEADER_BYTES } from './format.js';
import { manifestPath, readManifest, type Manifest } from './manifest.js';
import { baseOffsetOf, Segment, segmentPath } from './segment.js';

/** About as much log as lies between two snapshots. An older segment is checked when it is first read. */
export const SEGMENTS_CHECKED_AT_START = 4;

export interface Inspection {
  readonly manifest: Manifest;
  /** The newest segments, in order. */
  readonly checked: readonly Segment[];
  /** Segments that were dropped, and that a crash left behind. */
  readonly leftovers: readonly number[];
}

/** Reads a topic's directory and changes nothing. Null for a topic that is yet to be made. Throws `LogDamaged`. */
export async function inspectTopic(directory: string): Promise<Inspection | null> {
  const names = (await readdir(directory).catch(nullIfMissing)) ?? [];
  const present = new Set(names.map(baseOffsetOf).filter((base) => base !== null));
  const manifest = await readManifest(directory);
  if (!manifest) {
    for (const base of present) {
      if (await holdsRecords(directory, base)) throw new LogDamaged(`${manifestPath(directory)} is missing.`);
    }
    return null;
  }

  const { segments } = manifest;
  const missing = segments.find((base) => !present.has(base));
  if (missing !== undefined) {
    throw new LogDamaged(`${segmentPath(directory, missing)} is missing: it held the records from offset ${missing}.`);
  }
  for (const base of segments) present.delete(base);
  for (const base of present) {
    // A segment is listed before it is written to, so a crash can leave only an empty one unlisted.
    if (base >= manifest.firstOffset && (await holdsRecords(directory, base))) {
      throw new LogDamaged(`${manifestPath(directory)} does not list ${segmentPath(directory, base)}.`);
    }
  }

  const newest = segments.slice(-SEGMENTS_CHECKED_AT_START);
  const checked: Segment[] = [];
  for (const [at, base] of newest.entries()) checked.push(await Segment.scan(directory, base, newest[at + 1]));
  return { manifest, checked, leftovers: [...present] };
}

async function holdsRecords(directory: string, baseOffset: number): Promise<boolean> {
  return (await stat(segmentPath(directory, baseOffset))).size > SEGMENT_HEADER_BYTES;
}
