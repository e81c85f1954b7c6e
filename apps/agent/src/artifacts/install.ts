// Takes what was fetched from where no task can reach it to its place in the allocation.
import { lchown, lstat, readdir, readlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { matchesAny, type ArtifactSpec } from '#libs/domain';
import { HeldDirectory, type Owner } from '../disk/held-directory.js';
import { atPlace, inDirectory } from '../disk/inside.js';
import { moveContents, moveEntry } from '../disk/move-tree.js';
import type { TreeLimits } from '../disk/tree-writer.js';

export interface Destination {
  /** The allocation's directory, and a path within it. */
  readonly root: string;
  readonly path: string;
  readonly mode: ArtifactSpec['GetterMode'];
  readonly owner: Owner | undefined;
}

/** Each name may be a pattern that matches one entry. No link is followed. */
export async function select(tree: string, subdirectory: string): Promise<string> {
  let path = tree;
  for (const pattern of subdirectory.split('/').filter((name) => name !== '')) {
    const names = (await lstat(path)).isDirectory() ? await readdir(path) : [];
    const [name, another] = names.includes(pattern) ? [pattern] : names.filter((each) => matchesAny([pattern], each));
    if (name === undefined) throw new Error(`it has no ${JSON.stringify(subdirectory)}`);
    if (another !== undefined) throw new Error(`${JSON.stringify(subdirectory)} matches more than one path`);
    path = `${path}/${name}`;
  }
  return path;
}

/** With `..` only at its start, no other link can change how far a link climbs. */
function staysInside(target: string, depth: number): boolean {
  const names = target.split('/').filter((name) => name !== '' && name !== '.');
  const climbs = names.lastIndexOf('..') + 1;
  return !target.startsWith('/') && climbs <= depth && names.slice(0, climbs).every((name) => name === '..');
}

/** Holds a tree to its limits and its links to itself, and gives it to its owner. */
async function vet(top: string, { maxEntries, maxBytes }: TreeLimits, owner: Owner | undefined): Promise<void> {
  let [entries, bytes] = [0, 0];
  const visit = async (path: string, depth: number): Promise<void> => {
    const stats = await lstat(path);
    if (stats.isFile()) bytes += stats.size;
    if (entries++ > maxEntries) throw new Error(`it holds more than ${maxEntries} files`);
    if (bytes > maxBytes) throw new Error(`it holds more than ${maxBytes} bytes`);
    if (stats.isSymbolicLink() && (depth < 0 || !staysInside(await readlink(path), depth))) {
      throw new Error(`the symbolic link ${JSON.stringify(posix.relative(top, path))} escapes the destination`);
    }
    if (owner) await lchown(path, owner.uid, owner.gid);
    if (stats.isDirectory()) for (const name of await readdir(path)) await visit(`${path}/${name}`, depth + 1);
  };
  await visit(top, -1);
}

async function onlyFileOf(path: string): Promise<string> {
  const stats = await lstat(path);
  if (stats.isFile()) return path;
  const [name, another] = stats.isDirectory() ? await readdir(path) : [];
  if (name === undefined || another !== undefined) throw new Error('mode "file" needs a source of exactly one file');
  return onlyFileOf(`${path}/${name}`);
}

/** `fetched` is a file or a directory. */
export async function install(
  fetched: string,
  { root, path, mode, owner }: Destination,
  limits: TreeLimits,
): Promise<void> {
  const source = mode === 'file' ? await onlyFileOf(fetched) : fetched;
  await vet(source, limits, owner);
  const name = posix.basename(source);
  const walk = { create: true, owner };
  await (
    await HeldDirectory.open(posix.dirname(source))
  ).use(async (from) => {
    if (mode === 'file') {
      return atPlace(root, path, { ...walk, keepLastLink: true }, (to) => moveEntry(from, name, to.directory, to.name));
    }
    const isFile = (await lstat(source)).isFile();
    return inDirectory(root, path, walk, async (to) =>
      isFile ? moveEntry(from, name, to) : (await from.enter(name)).use((inner) => moveContents(inner, to)),
    );
  });
}
