import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import type { PoolConfig } from 'pg';
import type { Logger } from 'pino';

/** The protocol's goodbye, which would end PGlite's only session. */
const TERMINATE = 0x58;
/** After this a worker is ended without its checkpoint, which only makes the next start slower. */
const CLOSE_TIMEOUT_MS = 10_000;

/** What the stock `pg` driver needs of a socket. */
class WorkerSocket extends Duplex {
  private readonly onMessage = (data: Uint8Array): void => {
    this.push(Buffer.from(data.buffer, data.byteOffset, data.byteLength));
  };
  private readonly onExit = (): void => void this.destroy(new Error('PGlite has stopped'));

  constructor(private readonly engine: Pglite) {
    super();
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}

  connect(): void {
    this.engine.worker.on('message', this.onMessage).once('exit', this.onExit);
    process.nextTick(() => (this.engine.running ? this.emit('connect') : this.onExit()));
  }

  override _read(): void {}

  // pg writes whole messages, and corks those of one query together.
  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const messages = chunks.map(({ chunk }) => chunk).filter((message) => message[0] !== TERMINATE);
    if (messages.length > 0) this.engine.worker.postMessage(Buffer.concat(messages));
    done();
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.engine.worker.off('message', this.onMessage).off('exit', this.onExit);
    done(error);
  }
}

/** Postgres in a worker thread. It does not lock its directory: its caller does. */
export class Pglite {
  running = true;
  private readonly exited: Promise<void>;

  /** PGlite has one session, so a pool of one is what keeps transactions apart. */
  readonly pool: PoolConfig = { max: 1, idleTimeoutMillis: 0, stream: () => new WorkerSocket(this) };

  private constructor(
    readonly worker: Worker,
    logger: Logger,
  ) {
    worker.on('error', (error) => logger.warn({ err: error }, 'PGlite failed'));
    this.exited = new Promise((resolve) => {
      worker.once('exit', () => {
        this.running = false;
        resolve();
      });
    });
  }

  /** Files that are half made, or that a power cut has damaged, are replaced: the log can rebuild all of them. */
  static async start(directory: string, logger: Logger, signal: AbortSignal): Promise<Pglite> {
    const data = join(directory, 'pglite');
    const marker = join(data, 'drover-initialised');
    if (existsSync(marker)) {
      try {
        return await Pglite.open(data, logger, signal);
      } catch (error) {
        if (signal.aborted) throw error;
        logger.warn({ err: error, directory: data }, 'PGlite cannot open its files; rebuilding them from the log');
      }
    }
    await rm(marker, { force: true });
    await rm(data, { recursive: true, force: true });
    await mkdir(data, { recursive: true });
    const engine = await Pglite.open(data, logger, signal);
    try {
      await writeFile(marker, '');
    } catch (error) {
      await engine.close();
      throw error;
    }
    return engine;
  }

  private static async open(data: string, logger: Logger, signal: AbortSignal): Promise<Pglite> {
    // Resolved through the package's imports, so that it names the built file under Jest too.
    const file = createRequire(import.meta.url).resolve('#pglite-worker');
    const engine = new Pglite(new Worker(file, { workerData: data }), logger);
    try {
      await Promise.race([once(engine.worker, 'message', { signal }), engine.exited]);
      if (!engine.running) throw new Error('PGlite stopped while it started');
      return engine;
    } catch (error) {
      await engine.worker.terminate();
      throw error;
    }
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => void this.worker.terminate(), CLOSE_TIMEOUT_MS);
    this.worker.postMessage('close');
    await this.exited;
    clearTimeout(timer);
  }
}
