// While a restore is unfinished, the first record that `snapshots` keeps says so.
import { readRecord } from '../topics/read-range.js';
import type { Topics } from '../topics/topics.js';
import { decodeStored, encodeStored } from './chunk.js';

/** The checksum of the archive that is being restored, if one is. */
export async function unfinishedRestore(topics: Topics): Promise<string | null> {
  const first = await topics.firstOffset('snapshots');
  if (first >= (await topics.endOffset('snapshots'))) return null;
  const stored = await readRecord(topics, 'snapshots', first).then(
    (text) => decodeStored(text, first),
    async (error: unknown) => {
      // Only a finished restore, or a writer that came after it, drops records.
      if ((await topics.firstOffset('snapshots')) > first) return null;
      throw error;
    },
  );
  return stored?.type === 'restoring' ? stored.sha256 : null;
}

export async function refuseUnfinishedRestore(topics: Topics): Promise<void> {
  if ((await unfinishedRestore(topics)) === null) return;
  throw new Error('A restore into this log has not finished. Wait for it, or run `drover restore` again.');
}

export async function beginRestoring(topics: Topics, sha256: string, level: number): Promise<void> {
  await topics.dropBefore('snapshots', await topics.endOffset('snapshots'));
  await topics.append('snapshots', [encodeStored({ type: 'restoring', sha256 }, level)]);
}

export async function endRestoring(topics: Topics): Promise<void> {
  await topics.dropBefore('snapshots', (await topics.firstOffset('snapshots')) + 1);
}
