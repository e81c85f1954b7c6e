import { open, readFile, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { decode, DecodeError } from '#libs/domain';
import type { z } from 'zod';

interface Records<Value> {
  readonly schema: z.ZodType<Value>;
  stamp(value: Value): object;
}

export async function syncDirectory(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

async function replaceFile(path: string, text: string): Promise<void> {
  const handle = await open(`${path}.new`, 'w', 0o600);
  try {
    await handle.writeFile(text);
    await handle.sync();
  } finally {
    await handle.close();
  }
  await rename(`${path}.new`, path);
  await syncDirectory(dirname(path));
}

/** One record in one file, replaced atomically and durably. */
export class RecordFile<Value> {
  private latest: string | undefined;
  private lastWrite: Promise<void> = Promise.resolve();
  private hasQueuedWrite = false;

  constructor(
    readonly path: string,
    private readonly records: Records<Value>,
    /** Awaited before each write. */
    private readonly prepare: () => Promise<void> = async () => undefined,
  ) {}

  async read(): Promise<Value | undefined> {
    try {
      return decode(this.records.schema, await readFile(this.path, 'utf8'));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error instanceof DecodeError ? new DecodeError(`Cannot read ${this.path}: ${error.message}`) : error;
    }
  }

  /** Resolves when this value, or a later one, is on disk. Values saved during a write share the next. */
  save(value: Value): Promise<void> {
    const text = JSON.stringify(this.records.stamp(value));
    if (text === this.latest) return this.lastWrite;
    this.latest = text;
    if (this.hasQueuedWrite) return this.lastWrite;
    this.hasQueuedWrite = true;
    return (this.lastWrite = this.settled().then(() => this.writeLatest()));
  }

  settled(): Promise<void> {
    return this.lastWrite.catch(() => undefined);
  }

  private async writeLatest(): Promise<void> {
    this.hasQueuedWrite = false;
    const text = this.latest ?? '';
    try {
      await this.prepare();
      await replaceFile(this.path, text);
    } catch (error) {
      // Forgotten, so that saving the same value tries again.
      if (!this.hasQueuedWrite) this.latest = undefined;
      throw error;
    }
  }
}
