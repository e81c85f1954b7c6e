import { mkdir, open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';

/** The log and an agent's store hold job files, and so their environments. */
const OWNER_ONLY = { file: 0o600, directory: 0o700 };

export async function syncDirectory(directory: string): Promise<void> {
  const handle = await open(directory, 'r');
  await handle.sync().finally(() => handle.close());
}

/** Makes an absolute path's missing directories so that they survive a power cut. */
export async function makeDirectory(directory: string): Promise<void> {
  const outermost = await mkdir(directory, { recursive: true, mode: OWNER_ONLY.directory });
  if (outermost === undefined) return;
  for (let made = directory; made.length >= outermost.length; made = dirname(made)) await syncDirectory(dirname(made));
}

/** After a crash, `path` holds all of `content` or is as it was. */
export async function writeWhole(path: string, content: Buffer | string): Promise<void> {
  const staged = `${path}.new`;
  const handle = await open(staged, 'w', OWNER_ONLY.file);
  try {
    await handle.writeFile(content);
    await handle.sync();
  } finally {
    await handle.close();
  }
  await rename(staged, path);
  await syncDirectory(dirname(path));
}
