import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { syncDirectory } from '#libs/durable';
import { removeTree } from '../disk/remove-tree.js';
import type { RunPlace } from '../drivers/index.js';
import { RunFiles } from '../process/run-files.js';
import { RecordFile } from './record-file.js';
import { orderRecords, progressRecords, type Order, type Progress } from './records.js';

/** One allocation on disk: the agent's records under `state`, and the tasks' own files under `alloc`. */
export class AllocationStore {
  readonly directory: string;
  readonly order: RecordFile<Order>;
  readonly progress: RecordFile<Progress>;
  private readonly stateDirectory: string;

  constructor(dataDirectory: string, allocId: string) {
    if (!/^[\w-]+$/.test(allocId)) throw new Error(`${JSON.stringify(allocId)} cannot be the id of an allocation`);
    this.directory = join(dataDirectory, 'alloc', allocId);
    this.stateDirectory = join(dataDirectory, 'state', allocId);
    const create = async (): Promise<void> => {
      if (await mkdir(this.stateDirectory, { recursive: true })) await syncDirectory(dirname(this.stateDirectory));
    };
    this.order = new RecordFile(join(this.stateDirectory, 'order.json'), orderRecords, create);
    this.progress = new RecordFile(join(this.stateDirectory, 'progress.json'), progressRecords, create);
  }

  taskDirectory(task: string): string {
    return join(this.directory, task);
  }

  /** The path of a task's logs, less `.stdout.N`. */
  logPrefix(task: string): string {
    return join(this.directory, 'alloc', 'logs', task);
  }

  runPlace(task: string): RunPlace {
    return { files: new RunFiles(join(this.stateDirectory, 'runs', task)), logPrefix: this.logPrefix(task) };
  }

  /** Where a task's artifacts are gathered, out of every task's reach. */
  artifactStaging(task: string): string {
    return join(this.stateDirectory, 'artifacts', task);
  }

  /** The same for a disk from another node. */
  get diskStaging(): string {
    return join(this.stateDirectory, 'disk');
  }

  async createDirectories(task: string): Promise<void> {
    const shared = ['data', 'logs', 'tmp'].map((name) => join(this.directory, 'alloc', name));
    const own = ['local', 'tmp'].map((name) => join(this.taskDirectory(task), name));
    for (const path of [...shared, ...own]) await mkdir(path, { recursive: true });
    await mkdir(join(this.taskDirectory(task), 'secrets'), { recursive: true, mode: 0o700 });
  }

  async settled(): Promise<void> {
    await Promise.all([this.order.settled(), this.progress.settled()]);
  }

  /** The order goes first: what a crash leaves without one is swept up at the next start. */
  async remove(): Promise<void> {
    await this.settled();
    await rm(this.order.path, { force: true });
    await removeTree(this.directory);
    await removeTree(this.stateDirectory);
  }
}
