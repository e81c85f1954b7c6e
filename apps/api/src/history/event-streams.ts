import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { RegionLog } from '#libs/log';
import { Projection, ProjectionUnavailable, TooManyReads, type Reading } from '#libs/projections';
import { REGION_LOG } from '../options.js';
import { readEvents, type StreamCommit, type Topic } from './events.js';
import type { Subscription } from './subscription.js';

/** Each holds one chunk of history at most: a few megabytes, once decoded. */
export const MAX_OPEN_STREAMS = 256;
/** Well within the minute after which proxies commonly close a silent connection. */
const HEARTBEAT_MS = 10_000;
const HEARTBEAT = '{}\n';
const OUTAGE_RETRY_MS = 1000;

type Chunk = Reading<StreamCommit[]>;

/**
 * Serves `/v1/event/stream`. A stream is only an index into stored history, so the past and the present are read in
 * the same way, and nothing queues for a reader: the next chunk is read when it has taken the last.
 */
@Injectable()
export class EventStreams {
  private readonly open = new Set<ServerResponse>();
  private readonly inFlight = new Map<string, Promise<Chunk>>();

  constructor(
    @Inject(REGION_LOG) private readonly log: RegionLog,
    private readonly projection: Projection,
  ) {}

  async serve(subscription: Subscription, response: ServerResponse, signal: AbortSignal): Promise<void> {
    if (this.open.size >= MAX_OPEN_STREAMS) {
      throw new TooManyReads(`This API serves ${MAX_OPEN_STREAMS} event streams already; try again`);
    }
    const beat = (): void => {
      if (!signal.aborted && !response.writableNeedDrain) response.write(HEARTBEAT);
    };
    let heartbeats: NodeJS.Timeout | undefined;
    this.open.add(response);
    try {
      // Before the head, so that an outage still gets its status.
      await this.projection.readHistory(() => Promise.resolve(), 0);
      response.writeHead(200, { 'Content-Type': 'application/json', 'Cache-Control': 'no-cache' });
      if (response.req.method === 'HEAD') return void response.end();
      beat();
      heartbeats = setInterval(beat, HEARTBEAT_MS);
      await this.follow(subscription, response, signal);
    } catch (error) {
      if (!signal.aborted || !response.headersSent) throw error;
    } finally {
      clearInterval(heartbeats);
      this.open.delete(response);
    }
    response.end();
  }

  private async follow(subscription: Subscription, response: ServerResponse, signal: AbortSignal): Promise<void> {
    let next = subscription.fromIndex;
    while (!signal.aborted) {
      try {
        const { value: commits, ...seen } = await this.read(next, subscription.topics);
        for (const { index, events } of commits) {
          const wanted = events.filter((event) => subscription.wants(event)).map(({ json }) => json());
          next = index + 1;
          if (wanted.length === 0 || signal.aborted) continue;
          if (!response.write(`{"Index":${index},"Events":[${wanted.join(',')}]}\n`))
            await once(response, 'drain', { signal });
        }
        const atEnd = commits.length === 0 || next > Math.max(seen.position, this.log.state.position.index);
        if (atEnd && !subscription.follows) return;
        if (atEnd) await this.projection.historyChanged(seen, HEARTBEAT_MS, signal);
      } catch (error) {
        if (!(error instanceof ProjectionUnavailable || error instanceof TooManyReads)) throw error;
        await sleep(OUTAGE_RETRY_MS, undefined, { signal });
      }
    }
  }

  /** Readers that keep up wake at the same index, and share one read. */
  private read(from: number, topics: readonly Topic[]): Promise<Chunk> {
    const key = `${from} ${topics.join()}`;
    let chunk = this.inFlight.get(key);
    if (!chunk) {
      chunk = this.projection
        .readHistory((history) => readEvents(history, from, topics), from)
        .finally(() => this.inFlight.delete(key));
      this.inFlight.set(key, chunk);
    }
    return chunk;
  }
}
