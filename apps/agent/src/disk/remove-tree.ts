import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';

export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true });
  // Some tools, such as Go's module cache, leave directories that even their owner may not write to.
  await remove().catch(() => promisify(execFile)('chmod', ['-R', 'u+rwX', path]).then(remove, remove));
}
