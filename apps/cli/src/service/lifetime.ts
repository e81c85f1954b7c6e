import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { messageOf } from '#libs/errors';
import type { ChildReport } from '../dev/child.js';

/** Less than `drover dev` and Docker wait before they kill. Nothing is lost by leaving: answered writes are in the log. */
const STOP_TIMEOUT_MS = 6_000;

/** Marks a process that `drover dev` started. */
export const DEV_CHILD_VARIABLE = 'DROVER_DEV_CHILD';

export interface Running {
  stop(): Promise<void>;
  readonly failed: Promise<Error>;
}

const watchedByDev = (): boolean => process.env[DEV_CHILD_VARIABLE] === '1' && process.connected;

export function reportToDev(report: ChildReport): Promise<void> {
  return new Promise((sent) => (watchedByDev() ? process.send?.(report, () => sent()) : sent()));
}

/** From a command's start until it is told to stop or one of its parts fails. */
export class Lifetime {
  private readonly controller = new AbortController();
  private readonly parts: Running[] = [];
  private readonly reloaders: (() => void)[] = [];
  readonly signal = this.controller.signal;
  readonly ended = new Promise<void>((end) => this.signal.addEventListener('abort', () => end()));
  /** Why it ended, unless it was asked to. */
  fault: Error | undefined;

  /** Ends on the usual signals. A repeat changes nothing, since npm forwards the Ctrl-C that we also get directly. */
  static ofProcess(): Lifetime {
    const lifetime = new Lifetime();
    process.on('SIGTERM', () => lifetime.end());
    // A terminal signals the whole process group; dev then stops its children in order.
    const interrupt = (): void => {
      if (!watchedByDev()) lifetime.end();
    };
    const hadTerminal = isatty(process.stdout.fd);
    process.on('SIGINT', interrupt).on('SIGHUP', () => {
      const lostTerminal = hadTerminal && !isatty(process.stdout.fd);
      if (lostTerminal || lifetime.reloaders.length === 0) interrupt();
      else for (const reload of lifetime.reloaders) reload();
    });
    process.on('uncaughtException', (error) => lifetime.end(new Error(`Unexpected error: ${error.stack ?? error}`)));
    // A closed terminal or pipe must not cut the stopping short.
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
    return lifetime;
  }

  /** From now on SIGHUP calls this, and ends the lifetime only if its terminal has closed. */
  onReload(reload: () => void): void {
    this.reloaders.push(reload);
  }

  end(fault?: unknown): void {
    if (this.signal.aborted) return;
    if (fault !== undefined) this.fault = fault instanceof Error ? fault : new Error(messageOf(fault));
    this.controller.abort();
  }

  /** Ends with the part's failure, and stops it in `stopParts`. Throws if the end has come, to cut start-up short. */
  keep(part: Running): void {
    this.parts.unshift(part);
    void part.failed.then((fault) => this.end(fault));
    this.signal.throwIfAborted();
  }

  /** Stops the parts, last started first. One that fails or hangs does not keep the process alive. */
  async stopParts(onError: (error: unknown) => void): Promise<void> {
    const stopInTurn = async (): Promise<void> => {
      for (const part of this.parts.splice(0)) await part.stop().catch(onError);
    };
    await Promise.race([stopInTurn(), sleep(STOP_TIMEOUT_MS)]);
  }
}
