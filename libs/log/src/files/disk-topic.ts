import { rm } from 'node:fs/promises';
import type { Logger } from 'pino';
import { makeDirectory } from '#libs/durable';
import { AppendQueue } from '../topics/append-queue.js';
import { BATCH_BYTES, type Batch, type TopicName } from '../topics/topics.js';
import type { Inspection } from './inspect.js';
import { LocalTopic } from './local-topic.js';
import { writeManifest, type Manifest } from './manifest.js';
import { SegmentWriter } from './segment-writer.js';
import { Segment, segmentPath } from './segment.js';

export interface DiskTopicOptions {
  readonly name: TopicName;
  readonly directory: string;
  readonly segmentBytes: number;
  readonly logger?: Logger;
}

async function createTopic(directory: string): Promise<Inspection> {
  await makeDirectory(directory);
  const segment = await Segment.create(directory, 0);
  const manifest = { firstOffset: 0, segments: [0] };
  await writeManifest(directory, manifest);
  return { manifest, checked: [segment], leftovers: [] };
}

/** A topic in a directory of segment files. */
export class DiskTopic extends LocalTopic {
  private readonly queue = new AppendQueue((values) => this.inTurn(() => this.write(values)));
  private turn: Promise<void> = Promise.resolve();
  /** Readers that keep up are served from here, and not from the file. */
  private latest: Batch | null = null;

  private constructor(
    private readonly options: DiskTopicOptions,
    private manifest: Manifest,
    private readonly scanned: Map<number, Segment>,
    private writer: SegmentWriter,
  ) {
    super(options.name);
  }

  static async open(options: DiskTopicOptions, found: Inspection | null): Promise<DiskTopic> {
    const { directory, logger } = options;
    const { manifest, checked, leftovers } = found ?? (await createTopic(directory));
    for (const base of leftovers) await rm(segmentPath(directory, base));
    const last = checked.at(-1);
    if (!last) throw new Error(`${directory} has no segment.`);
    const scanned = new Map(checked.map((segment) => [segment.baseOffset, segment]));
    return new DiskTopic(options, manifest, scanned, await SegmentWriter.open(last, logger));
  }

  get first(): number {
    return this.manifest.firstOffset;
  }

  get end(): number {
    return this.writer.segment.endOffset;
  }

  append(values: readonly string[]): Promise<void> {
    return this.queue.append(values);
  }

  dropBefore(firstOffset: number): Promise<void> {
    return this.inTurn(async () => {
      if (firstOffset <= this.first) return;
      const { segments } = this.manifest;
      const keepFrom = segments.findLastIndex((base) => base <= firstOffset);
      await this.save({ firstOffset, segments: segments.slice(keepFrom) });
      for (const base of segments.slice(0, keepFrom)) {
        this.scanned.delete(base);
        await rm(segmentPath(this.options.directory, base));
      }
    });
  }

  async close(): Promise<void> {
    await this.queue.close();
    await this.inTurn(() => this.writer.close());
  }

  protected async read(offset: number): Promise<readonly string[]> {
    if (this.latest?.offset === offset) return this.latest.values;
    const { segments } = this.manifest;
    const at = segments.findLastIndex((base) => base <= offset);
    const base = segments[at] ?? 0;
    const segment = this.scanned.get(base) ?? (await Segment.scan(this.options.directory, base, segments[at + 1]));
    if (!this.scanned.has(base)) this.scanned.set(base, segment);
    return segment.read(offset);
  }

  private async write(values: readonly string[]): Promise<void> {
    const { sizeBytes, baseOffset, endOffset: offset } = this.writer.segment;
    if (sizeBytes >= this.options.segmentBytes && offset > baseOffset) await this.roll();
    await this.writer.append(values);
    const characters = values.reduce((sum, value) => sum + value.length, 0);
    this.latest = characters <= BATCH_BYTES ? { offset, values } : null;
    this.wakeReaders();
  }

  private async roll(): Promise<void> {
    const full = this.writer;
    await full.mend();
    const segment = await Segment.create(this.options.directory, this.end);
    const writer = await SegmentWriter.open(segment);
    try {
      await this.save({ ...this.manifest, segments: [...this.manifest.segments, segment.baseOffset] });
    } catch (error) {
      await writer.close();
      throw error;
    }
    this.scanned.set(segment.baseOffset, segment);
    this.writer = writer;
    await full.close();
  }

  private async save(manifest: Manifest): Promise<void> {
    await writeManifest(this.options.directory, manifest);
    this.manifest = manifest;
  }

  /** One change to the files at a time. */
  private inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.turn.then(change);
    this.turn = done.catch(() => undefined);
    return done;
  }
}
