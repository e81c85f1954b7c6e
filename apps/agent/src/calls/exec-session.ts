import type { Readable } from 'node:stream';
import { MAX_EXEC_BUFFER_BYTES, refuseCall, type CallOf, type Outcome } from '#libs/client';
import { timeOfDayMs } from '#libs/clock';
import { messageOf } from '#libs/errors';
import { NOT_YET, NOW, Wakeup } from '../allocation/wakeup.js';
import type { Execution } from '../drivers/index.js';

/** How long a call waits for output, or for room for input. Far less than the API waits for its answer. */
const PATIENCE_MS = 5000;

/** One running command, with the output that the API has yet to fetch. Its waits throw once `abort` has. */
export class ExecSession {
  private readonly output = { stdout: new Array<Buffer>(), stderr: new Array<Buffer>() };
  private outputBytes = 0;
  private ending: { status: number } | { failure: string } | undefined;
  private readonly wakeup: Wakeup;

  constructor(
    private readonly execution: Execution,
    abort: AbortSignal,
  ) {
    const { stdin, stdout, stderr, exited } = execution;
    this.wakeup = new Wakeup(abort);
    for (const event of ['drain', 'close', 'error']) stdin.on(event, () => this.wakeup.notify());
    void Promise.all([exited, this.gather(stdout, this.output.stdout), this.gather(stderr, this.output.stderr)])
      .then(
        ([status]) => (this.ending = { status }),
        (error: unknown) => (this.ending = { failure: messageOf(error) }),
      )
      .then(() => this.wakeup.notify());
  }

  async read(): Promise<Outcome> {
    await this.patiently(() => this.outputBytes > 0 || this.ending !== undefined);
    const { ending, output } = this;
    if (ending && 'failure' in ending) return refuseCall('internal', `The command was lost: ${ending.failure}`);
    const take = (chunks: Buffer[]): string => Buffer.concat(chunks.splice(0)).toString('base64');
    this.outputBytes = 0;
    this.wakeup.notify();
    return { kind: 'output', stdout: take(output.stdout), stderr: take(output.stderr), status: ending?.status ?? null };
  }

  async write({ data, close, size }: CallOf<'writeExec'>): Promise<Outcome> {
    const { stdin } = this.execution;
    // It may have just ended, which the next read will tell.
    if (size) await this.execution.resize(size).catch(() => undefined);
    if (data !== '') {
      await this.patiently(() => !stdin.writableNeedDrain);
      if (stdin.writableNeedDrain) return refuseCall('busy', 'The command has yet to read its input');
      if (stdin.writable) stdin.write(Buffer.from(data, 'base64'));
    }
    if (close) stdin.end();
    return { kind: 'done' };
  }

  private async patiently(isReady: () => boolean): Promise<void> {
    const giveUpAtMs = timeOfDayMs() + PATIENCE_MS;
    await this.wakeup.until(() => (isReady() ? NOW : giveUpAtMs));
  }

  private async gather(stream: Readable, into: Buffer[]): Promise<void> {
    try {
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        into.push(chunk);
        this.outputBytes += chunk.length;
        this.wakeup.notify();
        await this.wakeup.until(() => (this.outputBytes < MAX_EXEC_BUFFER_BYTES ? NOW : NOT_YET));
      }
    } catch {
      // A driver cuts the output that a background process holds open. How the command ended is for `exited` to say.
    }
  }
}
