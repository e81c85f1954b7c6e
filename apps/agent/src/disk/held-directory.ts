import { constants, existsSync } from 'node:fs';
import { mkdir, open, type FileHandle } from 'node:fs/promises';
import { codeOf } from '#libs/errors';

/** Node has no `openat`, but on Linux a path through a descriptor does the same. */
const HAS_DESCRIPTOR_PATHS = process.platform === 'linux' && existsSync('/proc/self/fd');
const AS_DIRECTORY = constants.O_RDONLY | constants.O_DIRECTORY;

export interface Owner {
  readonly uid: number;
  readonly gid: number;
}

const SHORTAGES = ['EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM', 'ENOSPC', 'EDQUOT', 'EIO'];
/** A machine that is short of something now may not be later. */
export const isShortage = (error: unknown): boolean => SHORTAGES.includes(codeOf(error));

/** An open directory. Its paths lead into it even if a task meanwhile puts a symbolic link in its place. */
export class HeldDirectory {
  /** Valid until it is closed. */
  readonly path: string;

  private constructor(
    readonly handle: FileHandle,
    openedAs: string,
  ) {
    this.path = HAS_DESCRIPTOR_PATHS ? `/proc/self/fd/${handle.fd}` : openedAs;
  }

  /** For a path that no task can change. */
  static async open(path: string): Promise<HeldDirectory> {
    return new HeldDirectory(await open(path, AS_DIRECTORY), path);
  }

  entry(name: string): string {
    return `${this.path}/${name}`;
  }

  /** Fails on a symbolic link. */
  async enter(name: string): Promise<HeldDirectory> {
    return new HeldDirectory(await open(this.entry(name), AS_DIRECTORY | constants.O_NOFOLLOW), this.entry(name));
  }

  /** Enters it, after making it if it is missing. Only a new one is given to `owner`. */
  async make(name: string, owner?: Owner): Promise<HeldDirectory> {
    const isNew = await mkdir(this.entry(name)).then(
      () => true,
      (error: unknown) => (codeOf(error) === 'EEXIST' ? false : Promise.reject(error)),
    );
    const made = await this.enter(name);
    if (isNew && owner) {
      await made.handle.chown(owner.uid, owner.gid).catch((error: unknown) => made.use(() => Promise.reject(error)));
    }
    return made;
  }

  /** Closes it after `work`. */
  async use<Result>(work: (directory: HeldDirectory) => Promise<Result>): Promise<Result> {
    try {
      return await work(this);
    } finally {
      await this.close();
    }
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
