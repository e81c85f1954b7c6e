// How a copy with a sticky or migrating disk comes by its predecessor's data. Each step may be taken again after a crash.
import { existsSync } from 'node:fs';
import { lstat, mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { refuseCall, type DiskChunk, type DiskCursor, type DiskPiece, type Reply } from '#libs/client';
import { timeOfDayMs } from '#libs/clock';
import { HeldDirectory } from './held-directory.js';
import { inDirectory } from './inside.js';
import { moveEntry } from './move-tree.js';
import { carriedDirectories, openIfThere } from './read-disk.js';
import { removeTree } from './remove-tree.js';
import { TreeWriter, type TreeLimits } from './tree-writer.js';

export const STILL_IN_USE = refuseCall('conflict', 'that allocation is still running');

const RETRY_MS = 500;
/** How long a refusal may last. A node gets the time to restart its agent, and a copy that was cut off, to stop. */
export const PATIENCE_MS = { unavailable: 30_000, busy: 30_000, conflict: 300_000 };
/** Far beyond what an ephemeral disk is for. The transfer's list of links and directories is held in memory. */
const LIMITS: TreeLimits = { maxBytes: 1024 ** 4, maxEntries: 2_000_000 };

export interface Heir {
  readonly directory: string;
  readonly tasks: readonly string[];
}

export interface Transfer {
  /** A directory that no task can reach. */
  readonly staging: string;
  /** Waits out any outage of the API, which therefore uses up no patience. */
  readonly ask: (from: DiskCursor) => Promise<Reply>;
  readonly abort: AbortSignal;
  readonly patienceMs?: Readonly<Record<string, number>>;
}

/** Moves `alloc/data` and each task's `local` out of another directory of this node. */
export async function moveDisk(from: string, { directory, tasks }: Heir): Promise<void> {
  if (!existsSync(from)) return;
  await mkdir(directory, { recursive: true });
  for (const [parent, name] of carriedDirectories(tasks)) {
    const above = await openIfThere((await HeldDirectory.open(from)).use((top) => top.enter(parent)));
    await above?.use(async () => {
      if (!(await lstat(above.entry(name)).catch(() => undefined))?.isDirectory()) return;
      await inDirectory(directory, parent, { create: true }, (to) => moveEntry(above, name, to));
    });
  }
}

/** Asks until there is a chunk, or throws the refusal. */
async function chunkAt(from: DiskCursor, { ask, abort, patienceMs = PATIENCE_MS }: Transfer): Promise<DiskChunk> {
  const waitedMs = new Map<string, number>();
  for (;;) {
    const askedAtMs = timeOfDayMs();
    const reply = await ask(from);
    if (reply.kind === 'disk') return reply;
    if (reply.kind !== 'refused') throw new Error(`the API answered with ${reply.kind}`);
    const [waited, patience] = [waitedMs.get(reply.code) ?? 0, patienceMs[reply.code] ?? 0];
    if (waited >= patience) throw new Error(reply.message);
    await sleep(RETRY_MS, undefined, { signal: abort });
    waitedMs.set(reply.code, waited + Math.min(timeOfDayMs() - askedAtMs, patience / 3));
  }
}

function write(tree: TreeWriter, { kind, path, data, offset, mode, modifiedMs, owner }: DiskPiece): Promise<void> {
  const traits = { mode, modifiedMs, owner: process.getuid?.() === 0 ? owner : undefined };
  if (kind === 'directory') return tree.directory(path, traits);
  if (kind === 'link') return tree.symbolicLink(path, data, traits);
  const content = [Buffer.from(data, 'base64')];
  return offset === 0 ? tree.file(path, traits, content) : tree.append(path, traits, content);
}

async function receive(into: string, transfer: Transfer): Promise<void> {
  await removeTree(into);
  await mkdir(into, { recursive: true });
  const tree = new TreeWriter(into, LIMITS, transfer.abort);
  let coming: Promise<DiskChunk> | null = chunkAt({ names: [], offset: 0 }, transfer);
  while (coming) {
    const { pieces, next }: DiskChunk = await coming;
    // The next chunk travels while this one is written.
    coming = next && chunkAt(next, transfer);
    coming?.catch(() => undefined);
    for (const piece of pieces) await write(tree, piece);
  }
  await tree.finish();
}

/** Brings all of the data from another node, or none of it. */
export async function pullDisk(transfer: Transfer, heir: Heir): Promise<void> {
  const [partial, whole] = [join(transfer.staging, 'partial'), join(transfer.staging, 'whole')];
  if (!existsSync(whole)) {
    await receive(partial, transfer).catch((error: unknown) => removeTree(partial).then(() => Promise.reject(error)));
    await rename(partial, whole);
  }
  await moveDisk(whole, heir);
}
