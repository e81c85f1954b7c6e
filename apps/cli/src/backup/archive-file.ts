import { createReadStream } from 'node:fs';
import { ArchiveDamaged, checkArchive, type CheckedArchive } from '#libs/log';
import { messageOf } from '#libs/errors';
import { printLines } from '../terminal/output.js';

export async function checkArchiveFile(file: string): Promise<CheckedArchive> {
  try {
    return await checkArchive(() => createReadStream(file));
  } catch (error) {
    const verdict = error instanceof ArchiveDamaged ? ', which is damaged or is no backup' : '';
    throw new Error(`Cannot use the archive ${file}${verdict}. ${messageOf(error)}`, { cause: error });
  }
}

export function describeArchive({ header, index }: CheckedArchive): string {
  return `region "${header.region}" up to index ${index}, as of ${new Date(header.takenAtMs).toISOString()}`;
}

export function say(text: string): void {
  printLines(text.split('\n'));
}
