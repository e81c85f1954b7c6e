import { createWriteStream } from 'node:fs';
import { chmod, lchown, link, lutimes, mkdir, rm, symlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Owner } from './held-directory.js';

/** Neither set-user-id nor set-group-id is ever taken from a stranger. */
const KEPT_MODE_BITS = 0o1777;

export interface TreeLimits {
  readonly maxEntries: number;
  readonly maxBytes: number;
}

export interface Traits {
  readonly mode: number;
  readonly modifiedMs?: number | undefined;
  readonly owner?: Owner | undefined;
}

export type Content = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/**
 * Builds a tree from entries that cannot be trusted, in a new directory that no task can reach.
 * Symbolic links are made last, so nothing is ever written through one.
 */
export class TreeWriter {
  private readonly links = new Map<string, { target: string; traits: Traits }>();
  private readonly directories = new Map<string, Traits>();
  private entries = 0;
  private bytes = 0;

  constructor(
    private readonly root: string,
    private readonly limits: TreeLimits,
    private readonly abort: AbortSignal,
  ) {}

  async directory(name: string, traits: Traits): Promise<void> {
    const path = await this.admit(name);
    await mkdir(path, { recursive: true });
    if (path !== this.root) this.directories.set(path, { ...traits, mode: traits.mode | 0o700 });
  }

  async file(name: string, traits: Traits, content: Content): Promise<void> {
    const path = await this.admit(name);
    await rm(path, { force: true });
    await this.write(path, 'wx', traits, content);
  }

  /** Adds to a file that is already there. */
  append(name: string, traits: Traits, content: Content): Promise<void> {
    return this.write(this.pathOf(name), 'a', traits, content);
  }

  async hardLink(name: string, existing: string): Promise<void> {
    const [from, path] = [this.pathOf(existing), await this.admit(name)];
    if (from === path) return;
    await rm(path, { force: true });
    await link(from, path);
  }

  async symbolicLink(name: string, target: string, traits: Traits): Promise<void> {
    this.links.set(await this.admit(name), { target, traits });
  }

  async finish(): Promise<void> {
    // A link that other entries lie beneath fails here, since a directory has its name.
    for (const [path, { target, traits }] of this.links) {
      await symlink(target, path);
      await this.stamp(path, traits);
    }
    for (const [path, traits] of this.directories) {
      await chmod(path, traits.mode & KEPT_MODE_BITS);
      await this.stamp(path, traits);
    }
  }

  private pathOf(name: string): string {
    if (name.startsWith('/') || name.split('/').includes('..') || name.includes('\0')) {
      throw new Error(`the entry ${JSON.stringify(name)} escapes the destination`);
    }
    return posix.resolve(this.root, name);
  }

  private async admit(name: string): Promise<string> {
    this.abort.throwIfAborted();
    if (++this.entries > this.limits.maxEntries) throw new Error(`it holds more than ${this.limits.maxEntries} files`);
    const path = this.pathOf(name);
    await mkdir(posix.dirname(path), { recursive: true });
    return path;
  }

  private async *counted(content: Content): AsyncIterable<Uint8Array> {
    for await (const chunk of content) {
      this.bytes += chunk.length;
      if (this.bytes > this.limits.maxBytes) throw new Error(`it holds more than ${this.limits.maxBytes} bytes`);
      yield chunk;
    }
  }

  private async write(path: string, flags: string, traits: Traits, content: Content): Promise<void> {
    if (flags === 'a') await chmod(path, 0o600);
    await pipeline(this.counted(content), createWriteStream(path, { flags, mode: 0o600 }), { signal: this.abort });
    await chmod(path, traits.mode & KEPT_MODE_BITS);
    await this.stamp(path, traits);
  }

  private async stamp(path: string, { owner, modifiedMs }: Traits): Promise<void> {
    if (owner) await lchown(path, owner.uid, owner.gid);
    if (modifiedMs) await lutimes(path, new Date(modifiedMs), new Date(modifiedMs));
  }
}
