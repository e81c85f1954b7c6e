import { z } from 'zod';
import { family, FIRST_LEVEL, FORMAT_LEVEL, record, versionAt, VersionSet } from '#libs/domain';
import { embeddedBy, jobDocumentSchema, type StoreStatus, type ValueOf, type VersionName } from '#libs/domain';
import { RecordFile, type FileFormat } from './record-file.js';
import { markRecords, nodeRecords, orderRecords, progressRecords } from './records.js';

const whole = z.number().int().nonnegative();
const formatKinds = [record('format', 1, { level: whole, rewrittenFor: whole })];
const formatRecords = family('store format', formatKinds);

const KINDS = [
  ...[formatRecords, markRecords, nodeRecords, orderRecords, progressRecords].flatMap(({ kinds }) => kinds),
  ...(embeddedBy(jobDocumentSchema)?.kinds ?? []),
];

/** The format level at which a store writes, and the versions that its files may hold. */
export class StoreFormat implements FileFormat {
  level = FIRST_LEVEL;
  private rewrittenFor = 0;
  private held = new VersionSet();
  private rewriting: Promise<unknown> = Promise.resolve();
  private readonly file: RecordFile<ValueOf<typeof formatKinds>>;

  constructor(path: string) {
    this.file = new RecordFile(path, formatRecords).keptIn(this);
  }

  get status(): StoreStatus {
    const holds = this.held.all();
    const holdsOnlyNewest = holds.every(({ type, version }) =>
      KINDS.some(({ name, history }) => name === type && history.version === version),
    );
    return { supports: FORMAT_LEVEL, holds, holdsOnlyNewest, rewrittenFor: this.rewrittenFor };
  }

  async load(): Promise<void> {
    const { level = FIRST_LEVEL, rewrittenFor = 0 } = (await this.file.read()) ?? {};
    if (level > FORMAT_LEVEL) {
      throw new Error(`${this.file.path} is at format level ${level}, and this Drover supports up to ${FORMAT_LEVEL}.`);
    }
    this.rewrittenFor = rewrittenFor;
    this.writeAt(level);
  }

  noteOldVersion(met: VersionName): void {
    this.held.add(met);
  }

  /** Writes at `level` from now on, and resolves once every file that `files` then lists is at that level. */
  upgrade(
    level: number,
    begunIndex: number,
    files: () => readonly Pick<RecordFile<unknown>, 'rewrite'>[],
  ): Promise<void> {
    this.writeAt(level);
    const done = this.rewriting.then(async () => {
      // First, so that an older agent refuses a store that is only partly rewritten.
      await this.file.save({ type: 'format', level, rewrittenFor: this.rewrittenFor });
      await Promise.all(files().map((file) => file.rewrite()));
      await this.file.save({ type: 'format', level, rewrittenFor: begunIndex });
      this.rewrittenFor = begunIndex;
      this.held = new VersionSet();
      this.writeAt(this.level);
    });
    this.rewriting = done.catch(() => undefined);
    return done;
  }

  async settled(): Promise<void> {
    await this.rewriting;
  }

  private writeAt(level: number): void {
    this.level = level;
    for (const { name, history } of KINDS) this.held.add({ type: name, version: versionAt(history, level) });
  }
}
