// Files of an allocation, reached so that neither a job's path nor a task's symbolic link leads out of it.
// `root` is the allocation's directory, and `path` is relative to it.
import { randomUUID } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { lstat, open, readlink, rename, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { posix } from 'node:path';
import { codeOf } from '#libs/errors';
import { HeldDirectory, type Owner } from './held-directory.js';

/** As Linux allows in one path. */
const MAX_LINKS = 40;
/** Each directory on the way is held open. */
const MAX_DEPTH = 128;

export class OutsideError extends Error {
  constructor(path: string) {
    super(`${JSON.stringify(path)} escapes the allocation's directory`);
  }
}

const isWithin = (path: string, directory: string): boolean => path === directory || path.startsWith(`${directory}/`);

/**
 * Where a job's path leads, relative to `root`. Other `${...}` must be filled in already. It is taken from the task's
 * directory, even if absolute, unless it begins with one of the allocation's directories as the host or a container
 * names it.
 */
export function resolveInside(root: string, task: string, jobPath: string): string {
  const named = jobPath
    .replace(/^\$\{NOMAD_TASK_DIR\}/, '/local')
    .replace(/^\$\{NOMAD_SECRETS_DIR\}/, '/secrets')
    .replace(/^\$\{NOMAD_ALLOC_DIR\}/, '/alloc');
  const base = isWithin(named, '/alloc') ? '.' : task;
  const joined = isWithin(named, root) ? posix.join('.', named.slice(root.length)) : posix.join(base, named);
  if (isWithin(joined, '..') || joined.includes('\0')) throw new OutsideError(jobPath);
  return joined.replace(/\/$/, '');
}

/** A name in an open directory. Use `at` only with calls that do not follow a link at the path's end. */
export interface Place {
  readonly directory: HeldDirectory;
  /** `.` if the path ends at `directory` itself. */
  readonly name: string;
  readonly at: string;
  /** Where the links led, relative to `root`. */
  readonly realPath: string;
}

export interface Walk {
  /** Makes the directories on the way, and gives the new ones to `owner`. */
  readonly create?: boolean;
  readonly owner?: Owner | undefined;
  /** Stops at a link that ends the path. */
  readonly keepLastLink?: boolean;
}

function linkTarget(at: string): Promise<string | undefined> {
  return readlink(at).catch((error: unknown) =>
    ['EINVAL', 'ENOENT'].includes(codeOf(error)) ? undefined : Promise.reject(error),
  );
}

/** Walks `path` a name at a time, following only links that stay under `root`, and lends its end to `use`. */
export async function atPlace<Result>(
  root: string,
  path: string,
  walk: Walk,
  use: (place: Place) => Promise<Result>,
): Promise<Result> {
  const top = await HeldDirectory.open(root);
  const entered: { name: string; directory: HeldDirectory }[] = [];
  const namesOf = (text: string): string[] => text.split('/').filter((name) => name !== '' && name !== '.');
  const leave = (count: number): Promise<unknown> =>
    Promise.all(entered.splice(entered.length - count).map(({ directory }) => directory.close()));
  try {
    const ahead = namesOf(path);
    for (let links = 0; ;) {
      const directory = entered.at(-1)?.directory ?? top;
      const name = ahead.shift() ?? '.';
      if (name === '..') {
        if (entered.length === 0) throw new OutsideError(path);
        await leave(1);
        continue;
      }
      const at = directory.entry(name);
      const target = ahead.length === 0 && walk.keepLastLink ? undefined : await linkTarget(at);
      if (target !== undefined) {
        if (++links > MAX_LINKS) throw new Error(`${JSON.stringify(path)} leads through too many symbolic links`);
        const isAbsolute = target.startsWith('/');
        if (isAbsolute && !isWithin(target, root)) throw new OutsideError(path);
        if (isAbsolute) await leave(entered.length);
        ahead.unshift(...namesOf(isAbsolute ? target.slice(root.length) : target));
      } else if (ahead.length === 0) {
        return await use({ directory, name, at, realPath: posix.join(...entered.map((each) => each.name), name) });
      } else {
        if (entered.length >= MAX_DEPTH) throw new Error(`A path may be ${MAX_DEPTH} directories deep at most`);
        entered.push({
          name,
          directory: await (walk.create ? directory.make(name, walk.owner) : directory.enter(name)),
        });
      }
    }
  } catch (error) {
    // A path through a descriptor would mean nothing to a user.
    if (error instanceof Error) error.message = error.message.replace(/'\/proc\/self\/fd\/.*/s, () => `'${path}'`);
    throw error;
  } finally {
    await Promise.all([leave(entered.length), top.close()]);
  }
}

export interface OpenFile {
  /** The caller closes it. */
  readonly handle: FileHandle;
  readonly stats: Stats;
}

/** Opens a regular file to read. A pipe, which would block, and a device are refused. */
export async function openRegular(at: string): Promise<OpenFile> {
  const refuse = (): Error => new Error(`Not a regular file: '${at}'`);
  if (!(await lstat(at)).isFile()) throw refuse();
  const handle = await open(at, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const stats = await handle.stat();
  if (stats.isFile()) return { handle, stats };
  await handle.close();
  throw refuse();
}

export function readInside(root: string, path: string, maxBytes: number): Promise<Buffer> {
  return atPlace(root, path, {}, async ({ at }) => {
    const { handle, stats } = await openRegular(at);
    try {
      if (stats.size > maxBytes) throw new RangeError(`${JSON.stringify(path)} is larger than ${maxBytes} bytes`);
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(stats.size), 0, stats.size, 0);
      return buffer.subarray(0, bytesRead);
    } finally {
      await handle.close();
    }
  });
}

export interface FileSettings {
  readonly mode: number;
  /** Also of the directories that are made for it. An id of -1 stays as it is. */
  readonly owner?: Owner | undefined;
}

/** Replaces a file atomically, making its directories. A link in its place is replaced, not followed. */
export function writeInside(
  root: string,
  path: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
  { mode, owner }: FileSettings,
): Promise<void> {
  return atPlace(root, path, { create: true, owner, keepLastLink: true }, async ({ directory, at }) => {
    const draft = directory.entry(`.drover-${randomUUID()}`);
    const handle = await open(draft, 'wx', 0o600);
    try {
      await writeFile(handle, content);
      if (owner) await handle.chown(owner.uid, owner.gid);
      await handle.chmod(mode);
      await rename(draft, at);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    } finally {
      await handle.close();
    }
  });
}

/** Lends the directory at `path` to `use`. */
export function inDirectory<Result>(
  root: string,
  path: string,
  walk: Walk,
  use: (directory: HeldDirectory) => Promise<Result>,
): Promise<Result> {
  return atPlace(root, path, walk, async ({ directory, name }) =>
    (await (walk.create ? directory.make(name, walk.owner) : directory.enter(name))).use(use),
  );
}
