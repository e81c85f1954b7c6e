import type { Logger } from 'pino';
import { decodeLogRecord, notingOldVersions, VersionSet, type VersionName } from '#libs/domain';
import { loadSnapshot } from '../snapshots/load.js';
import { readRange } from '../topics/read-range.js';
import type { Topics } from '../topics/topics.js';

/** The old versions that a service would upcast if it started now. */
export interface OldVersions {
  /** Zero if there is no snapshot. */
  readonly snapshotIndex: number;
  readonly inSnapshot: readonly VersionName[];
  readonly inTail: readonly VersionName[];
}

interface Progress extends Omit<OldVersions, 'inTail'> {
  /** Of the `snapshots` topic. While that stays, so does the newest snapshot. */
  readonly snapshotsEnd: number;
  readonly tail: VersionSet;
  offset: number;
}

/** Finds old versions by reading what a start reads. Asked again, it reads only what is new. */
export class Survey {
  private progress: Progress | undefined;
  private latest: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly topics: Topics,
    private readonly options: { readonly logId: string; readonly logger: Logger; readonly signal: AbortSignal },
  ) {}

  /** Callers take turns, so that there is never more than one extra state in memory. */
  take(): Promise<OldVersions> {
    const result = this.latest.then(() => this.advance());
    this.latest = result.catch(() => undefined);
    return result;
  }

  private async advance(): Promise<OldVersions> {
    const snapshotsEnd = await this.topics.endOffset('snapshots');
    if (this.progress?.snapshotsEnd !== snapshotsEnd) this.progress = await this.readSnapshot(snapshotsEnd);
    const { progress } = this;
    const range = { from: progress.offset, end: await this.topics.endOffset('events') };
    for await (const { offset, value } of readRange(this.topics, 'events', range, this.options.signal)) {
      notingOldVersions(progress.tail.add, () => decodeLogRecord(value));
      progress.offset = offset + 1;
    }
    return { snapshotIndex: progress.snapshotIndex, inSnapshot: progress.inSnapshot, inTail: progress.tail.all() };
  }

  private async readSnapshot(snapshotsEnd: number): Promise<Progress> {
    const met = new VersionSet();
    const options = { ...this.options, upToIndex: Infinity, onOldVersion: met.add };
    const { state, offset } = await loadSnapshot(this.topics, options);
    return { snapshotsEnd, snapshotIndex: state.position.index, inSnapshot: met.all(), tail: new VersionSet(), offset };
  }
}
