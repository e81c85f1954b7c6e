import type { Logger } from 'pino';
import { decode, formatLevelOf } from '#libs/domain';
import { pause, type RegionLog } from '#libs/log';
import { letters, posts, type Letter, type Post } from './messages.js';
import { Seal } from './seal.js';

const RETRY_MS = 500;

export type RelayLog = Pick<RegionLog, 'topics' | 'state'>;

export interface Listener {
  onSought(nodeIds: readonly string[]): void;
  onHeld(by: string, nodeIds: readonly string[]): void;
  onLetter(from: string, letter: Letter): void;
}

/** This instance's end of the relay topic. */
export class Channel {
  private readonly seal = new Seal();
  readonly address = this.seal.publicKey;

  constructor(
    private readonly log: RelayLog,
    private readonly logger: Logger,
  ) {}

  async post(post: Post): Promise<void> {
    await this.log.topics.append('relay', [JSON.stringify(posts.stamp(post, formatLevelOf(this.log.state)))]);
  }

  async send(to: string, letter: Letter): Promise<void> {
    const text = JSON.stringify(letters.stamp(letter, formatLevelOf(this.log.state)));
    await this.post({ type: 'Sealed', from: this.address, to, box: this.seal.close(to, text) });
  }

  /** Nothing here is history: what is missed, or cannot be read, fails one call. */
  async listen(listener: Listener, stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      try {
        for await (const { values } of await this.log.topics.follow('relay', 'end', stop)) {
          for (const value of values) this.deliver(value, listener);
        }
      } catch (error) {
        this.logger.debug({ reason: String(error) }, 'Cannot read the relay topic');
      }
      await pause(RETRY_MS, stop);
    }
  }

  private deliver(value: string, listener: Listener): void {
    try {
      const post = decode(posts.schema, value);
      if (post.type === 'NodesSought') listener.onSought(post.nodeIds);
      else if (post.type === 'NodesHeld') listener.onHeld(post.by, post.nodeIds);
      else if (post.to === this.address) {
        listener.onLetter(post.from, decode(letters.schema, this.seal.open(post.from, post.box)));
      }
    } catch (error) {
      this.logger.warn({ reason: String(error) }, 'A record of the relay topic cannot be read');
    }
  }
}
