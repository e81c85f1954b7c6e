import { get, type IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import type { Api } from './api.js';

/** A client of the event stream, which reads only when it is asked to. */
export class Stream {
  heartbeats = 0;
  private lines: AsyncIterator<string> | undefined;

  private constructor(readonly response: IncomingMessage) {}

  static open({ running: { port } }: Api, query = ''): Promise<Stream> {
    return new Promise((resolve, reject) => {
      const target = { host: '127.0.0.1', port, path: `/v1/event/stream?${query}`, agent: false };
      get(target, (response) => resolve(new Stream(response))).on('error', reject);
    });
  }

  /** Undefined once the API has ended the stream. */
  async next() {
    this.lines ??= createInterface({ input: this.response })[Symbol.asyncIterator]();
    for (;;) {
      const { done, value } = await this.lines.next();
      if (done) return undefined;
      if (value !== '{}') return JSON.parse(value);
      this.heartbeats++;
    }
  }

  /** Every event up to and including those of the commit `index`, which must have one. Then it closes. */
  async through(index: number) {
    const events = [];
    while ((events.at(-1)?.Index ?? 0) < index) events.push(...(await this.next()).Events);
    this.close();
    return events;
  }

  close(): void {
    this.response.on('error', () => {}).destroy();
  }
}
