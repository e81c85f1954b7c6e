import { setTimeout as sleep } from 'node:timers/promises';
import type { Lifetime } from '../service/lifetime.js';
import { type Child, describeExit, type Launch, startChild } from './child.js';

/** A child that fails this often in a row will not get better. Being killed is not failing. */
const MAX_FAILURES = 5;
/** A child that stayed up this long has recovered, and starts with a clean slate. */
const RECOVERED_AFTER_MS = 30_000;
const BACKOFF_MS = { first: 100, max: 2_000 };

export interface SupervisorOptions {
  readonly lifetime: Lifetime;
  readonly onPid: (name: string, pid: number | undefined) => void;
  readonly say: (line: string) => void;
}

/** Keeps children running for a lifetime, and ends that lifetime when one of them keeps failing. */
export class Supervisor {
  private readonly children = new Map<string, Child>();

  constructor(private readonly options: SupervisorOptions) {}

  /** Resolves when the child is first up, and rejects if the lifetime ends before that. */
  start(launch: Launch): Promise<void> {
    return new Promise((markUp, reject) => {
      this.keepRunning(launch, markUp).catch((error: unknown) => {
        this.options.lifetime.end(error);
        reject(error);
      });
    });
  }

  /** Stops those of the named children that run. The lifetime must have ended, or they would come back. */
  async stop(names: readonly string[]): Promise<void> {
    await Promise.all(names.map(async (name) => this.children.get(name)?.stop()));
  }

  signal(name: string, signal: NodeJS.Signals): void {
    this.children.get(name)?.signal(signal);
  }

  private async keepRunning(launch: Launch, markUp: () => void): Promise<never> {
    const { lifetime, onPid, say } = this.options;
    const { signal } = lifetime;
    const onSpawn = (child: Child): void => {
      this.children.set(launch.name, child);
      onPid(launch.name, child.pid);
    };
    let [exits, failures] = [0, 0];
    for (;;) {
      const { child, exit: earlyExit } = await startChild(launch, { signal, onSpawn });
      if (!earlyExit) markUp();
      const upAt = performance.now();
      const exit = await child.exited;
      signal.throwIfAborted();
      onPid(launch.name, undefined);

      if (performance.now() - upAt > RECOVERED_AFTER_MS) [exits, failures] = [0, 0];
      if (!exit.killed && ++failures === MAX_FAILURES) {
        throw new Error(`${describeExit(launch, exit)}\nGave up after ${failures} tries. See ${launch.logFile}`);
      }
      await sleep(Math.min(BACKOFF_MS.first * 2 ** exits++, BACKOFF_MS.max), undefined, { signal });
      say(`${launch.name} ${exit.how}; starting it again`);
    }
  }
}
