import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/**
 * Creates `target` unless it exists. `fill` makes it under another name, with a scratch directory for its own files,
 * so a kill half-way never leaves something that looks finished.
 */
export async function createWhole(
  target: string,
  fill: (staged: string, scratch: string) => Promise<void>,
): Promise<void> {
  if (existsSync(target)) return;
  await mkdir(dirname(target), { recursive: true });
  const scratch = await mkdtemp(`${target}.new-`);
  try {
    const staged = join(scratch, 'staged');
    await fill(staged, scratch);
    await rename(staged, target).catch((error: unknown) => {
      if (!existsSync(target)) throw error; // Otherwise another process filled the same cache first.
    });
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Deletes what killed attempts at `target` left. Only for a caller that has its directory to itself. */
export async function removeUnfinished(target: string): Promise<void> {
  const parent = dirname(target);
  const names = existsSync(parent) ? await readdir(parent) : [];
  const unfinished = names.filter((name) => name.startsWith(`${basename(target)}.new-`));
  // An orphan may still be writing to one; the next start gets it.
  await Promise.allSettled(unfinished.map((name) => rm(join(parent, name), { recursive: true, force: true })));
}
