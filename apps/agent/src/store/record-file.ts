import { readFile } from 'node:fs/promises';
import { decode, DecodeError, FIRST_LEVEL, notingOldVersions, type Family, type VersionName } from '#libs/domain';
import { writeWhole } from '#libs/durable';
import { codeOf } from '#libs/errors';

/** What the files of one store share. */
export interface FileFormat {
  readonly level: number;
  noteOldVersion(met: VersionName): void;
}

const UNTRACKED: FileFormat = { level: FIRST_LEVEL, noteOldVersion: () => undefined };

/** One record in one file, replaced atomically and durably. */
export class RecordFile<Value> {
  private latest: string | undefined;
  private lastWrite: Promise<void> = Promise.resolve();
  private hasQueuedWrite = false;
  private queue: Promise<void> = Promise.resolve();
  private format = UNTRACKED;

  constructor(
    readonly path: string,
    private readonly records: Family<Value>,
    /** Awaited before each write. */
    private readonly prepare: () => Promise<void> = async () => undefined,
  ) {}

  keptIn(format: FileFormat): this {
    this.format = format;
    return this;
  }

  async read(): Promise<Value | undefined> {
    try {
      const text = await readFile(this.path, 'utf8');
      return notingOldVersions(
        (met) => this.format.noteOldVersion(met),
        () => decode(this.records.schema, text),
      );
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error instanceof DecodeError ? new DecodeError(`Cannot read ${this.path}: ${error.message}`) : error;
    }
  }

  /** Resolves when this value, or a later one, is on disk. Values saved during a write share the next. */
  save(value: Value): Promise<void> {
    const text = this.encode(value);
    if (text === this.latest) return this.lastWrite;
    this.latest = text;
    if (this.hasQueuedWrite) return this.lastWrite;
    this.hasQueuedWrite = true;
    return (this.lastWrite = this.enqueue(() => this.writeLatest()));
  }

  /** Writes what the file holds again, in the versions of the present level. */
  rewrite(): Promise<void> {
    return this.enqueue(async () => {
      const value = await this.read();
      if (value !== undefined) await writeWhole(this.path, this.encode(value));
    });
  }

  settled(): Promise<void> {
    return this.queue;
  }

  private encode(value: Value): string {
    return JSON.stringify(this.records.stamp(value, this.format.level));
  }

  private enqueue(write: () => Promise<void>): Promise<void> {
    const written = this.queue.then(write);
    this.queue = written.catch(() => undefined);
    return written;
  }

  private async writeLatest(): Promise<void> {
    this.hasQueuedWrite = false;
    const text = this.latest ?? '';
    try {
      await this.prepare();
      await writeWhole(this.path, text);
    } catch (error) {
      // Forgotten, so that saving the same value tries again.
      if (!this.hasQueuedWrite) this.latest = undefined;
      throw error;
    }
  }
}
