// The old node's side of a migrating disk.
import type { Stats } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import type { DiskChunk, DiskCursor, DiskPiece } from '#libs/client';
import { codeOf } from '#libs/errors';
import { HeldDirectory } from './held-directory.js';
import { openRegular } from './inside.js';

/** In base64 this fits an agent's message with room to spare, and holds up no heartbeat. */
const CHUNK_BYTES = 768 * 1024;
/** What a piece costs besides its names and data. It also bounds the files in one chunk. */
const PIECE_BYTES = 512;

/** The directories that pass from one copy to the next, each as a parent and a name. */
export function carriedDirectories(tasks: readonly string[]): (readonly [string, string])[] {
  return [['alloc', 'data'], ...tasks.map((task) => [task, 'local'] as const)];
}

interface Entry {
  readonly names: string[];
  readonly at: string;
  readonly stats: Stats;
}

/** In the order of their names, from `from` on. It follows no link. */
async function* walk(
  directory: HeldDirectory,
  above: readonly string[],
  [first = '', ...below]: readonly string[],
  carried: readonly (readonly string[])[],
): AsyncIterable<Entry> {
  for (const name of (await readdir(directory.path)).filter((each) => each >= first).sort()) {
    const [names, at] = [[...above, name], directory.entry(name)];
    if (!carried.some((path) => names.slice(0, 2).every((each, depth) => each === path[depth]))) continue;
    const stats = await lstat(at);
    const from = name === first ? below : [];
    if (from.length === 0 && (names.length > 2 || stats.isDirectory())) yield { names, at, stats };
    if (!stats.isDirectory()) continue;
    const inner = await directory.enter(name);
    try {
      yield* walk(inner, names, from, carried);
    } finally {
      await inner.close();
    }
  }
}

async function readPart(at: string, offset: number, length: number): Promise<string> {
  const { handle } = await openRegular(at);
  const { buffer, bytesRead } = await handle
    .read(Buffer.alloc(length), 0, length, offset)
    .finally(() => handle.close());
  if (bytesRead < length) throw new Error('a file changed while it was read');
  return buffer.toString('base64');
}

async function chunkOf(entries: AsyncIterable<Entry>, from: DiskCursor): Promise<DiskChunk> {
  const pieces: DiskPiece[] = [];
  let room = CHUNK_BYTES;
  for await (const { names, at, stats } of entries) {
    if (room <= 0) return { kind: 'disk', pieces, next: { names, offset: 0 } };
    const path = names.join('/');
    const offset = path === from.names.join('/') ? from.offset : 0;
    const piece = {
      path,
      offset,
      mode: stats.mode,
      modifiedMs: stats.mtimeMs,
      owner: { uid: stats.uid, gid: stats.gid },
    };
    const target = stats.isSymbolicLink() ? await readlink(at) : '';
    const length = stats.isFile() ? Math.min(stats.size - offset, room) : 0;
    room -= PIECE_BYTES + Buffer.byteLength(JSON.stringify(path + target)) + length;
    // A socket, a pipe or a device means nothing on another machine.
    if (stats.isDirectory()) pieces.push({ ...piece, kind: 'directory', data: '' });
    else if (stats.isSymbolicLink()) pieces.push({ ...piece, kind: 'link', data: target });
    else if (stats.isFile()) {
      pieces.push({ ...piece, kind: 'file', data: await readPart(at, offset, length) });
      if (offset + length < stats.size) return { kind: 'disk', pieces, next: { names, offset: offset + length } };
    }
  }
  return { kind: 'disk', pieces, next: null };
}

/** Undefined if it is missing, or a link has taken its place. */
export function openIfThere(opening: Promise<HeldDirectory>): Promise<HeldDirectory | undefined> {
  return opening.catch((error: unknown) =>
    ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error)) ? undefined : Promise.reject(error),
  );
}

/** The next chunk of an ended allocation's data. */
export async function readDisk(root: string, tasks: readonly string[], from: DiskCursor): Promise<DiskChunk> {
  const top = await openIfThere(HeldDirectory.open(root));
  if (top) return top.use(() => chunkOf(walk(top, [], from.names, carriedDirectories(tasks)), from));
  if (from.names.length > 0) throw new Error('its directory was deleted meanwhile');
  return { kind: 'disk', pieces: [], next: null };
}
