import { mkdir, readdir, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lockDirectory, type Unlock } from '#libs/lock';
import { AllocationStore } from './allocation-store.js';
import { StoreFormat } from './format.js';
import { RecordFile } from './record-file.js';
import { markRecords, nodeRecords, type MarkRecord, type NodeRecord, type Order, type Progress } from './records.js';

export interface StoredAllocation {
  readonly store: AllocationStore;
  readonly order: Order;
  /** Absent if the agent ended before it did anything about the order. */
  readonly progress: Progress | undefined;
}

/** An agent's data directory, locked while it is open. */
export class Store {
  readonly format: StoreFormat;
  readonly node: RecordFile<NodeRecord>;
  readonly mark: RecordFile<MarkRecord>;
  private readonly contactPath: string;

  private constructor(
    readonly directory: string,
    private readonly unlock: Unlock,
  ) {
    this.format = new StoreFormat(join(directory, 'format.json'));
    this.node = new RecordFile(join(directory, 'node.json'), nodeRecords).keptIn(this.format);
    this.mark = new RecordFile(join(directory, 'log-mark.json'), markRecords).keptIn(this.format);
    this.contactPath = join(directory, 'last-contact');
  }

  static async open(dataDir: string): Promise<Store> {
    await mkdir(dataDir, { recursive: true });
    // Tasks get absolute paths, and /proc names their pipes without symbolic links.
    const directory = await realpath(dataDir);
    await mkdir(join(directory, 'state'), { recursive: true, mode: 0o700 });
    const store = new Store(directory, await lockDirectory(directory));
    await store.format.load().catch(async (error: unknown) => {
      await store.close();
      throw error;
    });
    return store;
  }

  allocation(allocId: string): AllocationStore {
    const store = new AllocationStore(this.directory, allocId);
    for (const file of [store.order, store.progress]) file.keptIn(this.format);
    return store;
  }

  /** `inUse` gives the very objects that others write through, so that a rewrite takes its turn with their writes. */
  upgrade(level: number, begunIndex: number, inUse: () => readonly AllocationStore[]): Promise<void> {
    const files = (): Pick<RecordFile<unknown>, 'rewrite'>[] => [
      this.node,
      this.mark,
      ...inUse().flatMap(({ order, progress }) => [order, progress]),
    ];
    return this.format.upgrade(level, begunIndex, files);
  }

  async allocations(): Promise<StoredAllocation[]> {
    const found: StoredAllocation[] = [];
    for (const entry of await readdir(join(this.directory, 'state'), { withFileTypes: true })) {
      if (!entry.isDirectory()) continue;
      const store = this.allocation(entry.name);
      const order = await store.order.read();
      if (order) found.push({ store, order, progress: await store.progress.read() });
      else await store.remove().catch(() => undefined); // Tried again at the next start.
    }
    return found;
  }

  /** When the API was last heard, if that is known. It is the time of an empty file. */
  async lastContactMs(): Promise<number | undefined> {
    return (await stat(this.contactPath).catch(() => undefined))?.mtimeMs;
  }

  noteContact(): Promise<void> {
    return writeFile(this.contactPath, '');
  }

  forgetContact(): Promise<void> {
    return rm(this.contactPath, { force: true });
  }

  async close(): Promise<void> {
    await Promise.all([this.format.settled(), this.node.settled(), this.mark.settled()]);
    await this.unlock();
  }
}
