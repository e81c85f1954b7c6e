import { lchown, lstat, open, readdir, readlink, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { codeOf } from '#libs/errors';
import type { HeldDirectory } from './held-directory.js';
import { openRegular } from './inside.js';

/** For a destination on another file system, as `secrets` may be. */
async function copyEntry(from: string, to: string): Promise<void> {
  const stats = await lstat(from);
  await rm(to, { force: true });
  if (stats.isSymbolicLink()) {
    await symlink(await readlink(from), to);
    return lchown(to, stats.uid, stats.gid);
  }
  const { handle: source } = await openRegular(from);
  try {
    const copy = await open(to, 'wx', 0o600);
    await writeFile(copy, source.createReadStream({ autoClose: false }))
      .then(() => copy.chown(stats.uid, stats.gid))
      .then(() => copy.chmod(stats.mode & 0o777))
      .finally(() => copy.close());
  } finally {
    await source.close();
  }
}

/** Moves one entry. A directory is merged with one that is there; anything else, a link included, is replaced. */
export async function moveEntry(from: HeldDirectory, name: string, to: HeldDirectory, newName = name): Promise<void> {
  const [source, target] = [from.entry(name), to.entry(newName)];
  const [moved, present] = await Promise.all([lstat(source), lstat(target).catch(() => undefined)]);
  const merges = moved.isDirectory() && present?.isDirectory();
  if (!merges) {
    if (present?.isDirectory()) throw new Error(`${JSON.stringify(newName)} is a directory, and cannot become a file`);
    if (moved.isDirectory()) await rm(target, { force: true });
    try {
      return await rename(source, target);
    } catch (error) {
      if (codeOf(error) !== 'EXDEV') throw error;
    }
    if (!moved.isDirectory()) return copyEntry(source, target);
  }
  await (
    await from.enter(name)
  ).use(async (inner) => (await to.make(newName, moved)).use((into) => moveContents(inner, into)));
}

/** Follows no link on either side. If it is cut short, doing it again moves the rest. */
export async function moveContents(from: HeldDirectory, to: HeldDirectory): Promise<void> {
  for (const name of await readdir(from.path)) await moveEntry(from, name, to);
}
