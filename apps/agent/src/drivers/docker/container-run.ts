import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { timeOfDayMs } from '#libs/clock';
import type { TaskSpec } from '#libs/domain';
import { MAX_TIMER_MS } from '../../alarm.js';
import { PassingError } from '../driver.js';
import type { ExecRequest, Execution, Exit, RunPlace, TaskRun, Usage } from '../driver.js';
import type { ContainerHandle } from '../handle.js';
import { execInContainer } from './container-exec.js';
import { addressOf, inspect, removeContainer } from './containers.js';
import { Engine, EngineError, unless } from './engine.js';
import { copyLogs, type LogSource } from './log-copy.js';

/** While the engine is out of reach. */
const RETRY_MS = 1000;
/** An engine that hangs must not keep the agent from starting. */
const LOOK_TIMEOUT_MS = 10_000;
const NS_PER_MS = 1e6;
const SIGNAL_NUMBERS: ReadonlyMap<string, number> = new Map(
  process.platform === 'linux' ? Object.entries(constants.signals) : [],
);

const statsSchema = z.object({
  memory_stats: z.object({ usage: z.number().optional(), stats: z.record(z.string(), z.number()).optional() }),
  cpu_stats: z.object({ cpu_usage: z.object({ usage_in_usermode: z.number(), usage_in_kernelmode: z.number() }) }),
});

/** A run of `docker`. An engine that does not answer is no proof that a container has ended. */
export class ContainerRun implements TaskRun {
  private readonly engine: Engine;
  private readonly path: string;
  private following: { readonly stop: AbortController; readonly ended: Promise<void> } | undefined;

  constructor(
    readonly handle: ContainerHandle,
    private readonly place: RunPlace,
  ) {
    this.engine = new Engine(handle.engine);
    this.path = `/containers/${handle.id}`;
  }

  isRunning(): Promise<boolean> {
    return this.look(AbortSignal.timeout(LOOK_TIMEOUT_MS)).catch(() => true);
  }

  async hasStarted(abort: AbortSignal): Promise<boolean> {
    const found = await inspect(this.engine, this.handle.id, abort);
    return found !== undefined && found.State.Status !== 'created';
  }

  async exited(abort: AbortSignal): Promise<void> {
    this.followLogs(abort);
    await this.stopped(abort);
  }

  exit(): Exit {
    const status = this.place.files.exitStatus();
    return { status, oomKilled: status !== 0 && this.place.files.wasOomKilled() };
  }

  async signalCommand(signal: string): Promise<void> {
    const query = { signal: String(SIGNAL_NUMBERS.get(signal) ?? signal) };
    await this.engine.run('POST', `${this.path}/kill`, { query }).catch(unless(404, 409));
  }

  /** The container's other processes end with its first. */
  signalTree(signal: string): Promise<void> {
    return this.signalCommand(signal);
  }

  async gone(killAtMs: number, abort: AbortSignal): Promise<void> {
    this.followLogs(abort);
    while (await this.look(abort)) {
      const leftMs = killAtMs - timeOfDayMs();
      if (leftMs <= 0) await this.signalCommand('SIGKILL');
      await this.stoppedWithin(leftMs > 0 ? Math.min(leftMs, MAX_TIMER_MS) : RETRY_MS, abort);
    }
    this.following?.stop.abort();
    await this.following?.ended;
    if (this.handle.logs !== 'none') {
      // A followed log may end before its last lines. Some logging drivers cannot be read, and a disk may be full.
      await copyLogs(this.logSource, this.place, false, abort).catch((error: unknown) => {
        if (abort.aborted || error instanceof PassingError) throw error;
      });
    }
    await removeContainer(this.engine, this.handle.id);
  }

  setLogLimits(limits: TaskSpec['LogConfig']): void {
    this.place.files.setLogLimits(limits);
  }

  async insideAddress(): Promise<string | undefined> {
    if (this.handle.address !== null) return this.handle.address;
    const found = await inspect(this.engine, this.handle.id);
    return found && addressOf(found, this.handle.prefersIpv6);
  }

  exec(request: ExecRequest): Promise<Execution> {
    return execInContainer(this.engine, this.handle.id, request);
  }

  async stats(): Promise<Usage | undefined> {
    const query = { stream: 'false', 'one-shot': 'true' };
    const answer = await this.engine
      .jsonIfAny(statsSchema, 'GET', `${this.path}/stats`, { query })
      .catch(unless(404, 409));
    const { usage, stats = {} } = answer?.memory_stats ?? {};
    if (!answer || usage === undefined) return undefined;
    const { usage_in_usermode, usage_in_kernelmode } = answer.cpu_stats.cpu_usage;
    // As `docker stats` does, it leaves out the cache that the kernel would drop first.
    const memoryBytes = Math.max(0, usage - (stats.total_inactive_file ?? stats.inactive_file ?? 0));
    return { memoryBytes, cpuUserMs: usage_in_usermode / NS_PER_MS, cpuSystemMs: usage_in_kernelmode / NS_PER_MS };
  }

  private get logSource(): LogSource {
    return { engine: this.engine, id: this.handle.id, isTerminal: this.handle.logs === 'terminal' };
  }

  /** Whether it runs. How it ended is kept beside the run, to outlast the container. */
  private async look(abort: AbortSignal): Promise<boolean> {
    const state = (await inspect(this.engine, this.handle.id, abort))?.State;
    if (!state || state.Running || state.Status === 'created') return state?.Running ?? false;
    try {
      if (state.OOMKilled) this.place.files.recordOomKill();
      if (this.place.files.exitStatus() === undefined) this.place.files.recordExit(state.ExitCode);
    } catch {
      // On a full disk its exit is unknown, but it has still ended.
    }
    return false;
  }

  private async stopped(abort: AbortSignal): Promise<void> {
    for (; ; await sleep(RETRY_MS, undefined, { signal: abort })) {
      await this.engine.run('POST', `${this.path}/wait`, { abort, isLong: true }).catch(() => undefined);
      if (!(await this.look(abort).catch(() => true))) return;
    }
  }

  private async stoppedWithin(limitMs: number, abort: AbortSignal): Promise<void> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), limitMs);
    await this.stopped(AbortSignal.any([abort, limit.signal])).catch(() => undefined);
    clearTimeout(timer);
  }

  private followLogs(outer: AbortSignal): void {
    if (this.following || this.handle.logs === 'none') return;
    const stop = new AbortController();
    const abort = AbortSignal.any([outer, stop.signal]);
    const follow = async (): Promise<void> => {
      for (; ; await sleep(RETRY_MS, undefined, { signal: abort })) {
        const failure = await copyLogs(this.logSource, this.place, true, abort).catch((error: unknown) => error);
        if (failure instanceof EngineError && [404, 501].includes(failure.status)) return;
      }
    };
    const ended = follow()
      .catch(() => undefined)
      .finally(() => (this.following = undefined));
    this.following = { stop, ended };
  }
}
