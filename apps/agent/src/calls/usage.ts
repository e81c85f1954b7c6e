// Resource usage is measured only while someone asks. A rate takes two samples, so the last one is kept for the next.
import { statfs } from 'node:fs/promises';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HostUsage, Outcome, TaskUsage } from '#libs/client';
import type { TaskRunner } from '../allocation/task-runner.js';
import type { TaskRun, Usage } from '../drivers/index.js';

/** The kernel counts CPU time in steps of 10 ms, so less than `min` is too coarse. More than `max` is not "now". */
const WINDOW_MS = { min: 250, max: 15_000 };

interface Sample<Value> {
  readonly value: Value;
  readonly atMs: number;
}

class Meter<Value> {
  /** The newest sample that is at least a short window older than `latest`. */
  private base: Sample<Value> | undefined;
  private latest: Sample<Value> | undefined;

  constructor(private readonly measure: () => Promise<Value>) {}

  /** Makes sure of a sample to compare with. */
  async prime(): Promise<Sample<Value>> {
    const ageOf = (sample: Sample<Value> | undefined): number => performance.now() - (sample?.atMs ?? -Infinity);
    if (ageOf(this.latest) >= WINDOW_MS.min) [this.base, this.latest] = [this.latest ?? this.base, undefined];
    if (!this.base || ageOf(this.base) > WINDOW_MS.max) this.base = await this.sample();
    return this.base;
  }

  async read(): Promise<{ before: Value; after: Value; elapsedMs: number }> {
    const base = await this.prime();
    await sleep(Math.max(0, base.atMs + WINDOW_MS.min - performance.now()));
    const now = await this.sample();
    this.latest ??= now;
    return { before: base.value, after: now.value, elapsedMs: now.atMs - base.atMs };
  }

  private async sample(): Promise<Sample<Value>> {
    return { value: await this.measure(), atMs: performance.now() };
  }
}

/** A process that ends takes its time out of a task's total, which may therefore fall. */
const percent = (part: number, total: number): number => (total > 0 ? Math.max(0, (100 * part) / total) : 0);

function coreUsage(before: os.CpuInfo | undefined, { times }: os.CpuInfo): HostUsage['cores'][number] {
  const spent = (...kinds: (keyof typeof times)[]): number =>
    kinds.reduce((sum, kind) => sum + times[kind] - (before?.times[kind] ?? 0), 0);
  const [userMs, systemMs] = [spent('user', 'nice'), spent('sys', 'irq')];
  const totalMs = userMs + systemMs + spent('idle');
  return { userPercent: percent(userMs, totalMs), systemPercent: percent(systemMs, totalMs) };
}

export class UsageMeters {
  private readonly cores = new Meter(async () => os.cpus());
  private readonly runs = new WeakMap<TaskRun, Meter<Usage | undefined>>();
  private priming = false;

  constructor(private readonly dataDirectory: string) {}

  async ofTasks(tasks: readonly TaskRunner[]): Promise<Outcome> {
    const measure = async (task: TaskRunner): Promise<TaskUsage[]> => {
      const { before, after, elapsedMs = 0 } = (await this.meterOf(task)?.read()) ?? {};
      if (!before || !after) return [];
      const userPercent = percent(after.cpuUserMs - before.cpuUserMs, elapsedMs);
      const systemPercent = percent(after.cpuSystemMs - before.cpuSystemMs, elapsedMs);
      return [{ task: task.name, memoryBytes: after.memoryBytes, userPercent, systemPercent }];
    };
    return { kind: 'task-usage', tasks: (await Promise.all(tasks.map(measure))).flat() };
  }

  /** `nomad node status` goes on to ask about each of `tasks` in turn, and should not wait a window for each. */
  async ofHost(tasks: readonly TaskRunner[]): Promise<HostUsage> {
    void this.prime(tasks);
    const [{ before, after }, disk] = await Promise.all([this.cores.read(), statfs(this.dataDirectory)]);
    return {
      kind: 'host-usage',
      uptimeSeconds: Math.floor(os.uptime()),
      memory: { totalBytes: os.totalmem(), availableBytes: os.freemem() },
      cores: after.map((core, index) => coreUsage(before[index], core)),
      disk: {
        path: this.dataDirectory,
        sizeBytes: disk.blocks * disk.bsize,
        usedBytes: (disk.blocks - disk.bfree) * disk.bsize,
        availableBytes: disk.bavail * disk.bsize,
        inodesUsedPercent: percent(disk.files - disk.ffree, disk.files),
      },
    };
  }

  private async prime(tasks: readonly TaskRunner[]): Promise<void> {
    if (this.priming) return;
    this.priming = true;
    // A driver's failure is reported to whoever asks about that task.
    for (const task of tasks)
      await this.meterOf(task)
        ?.prime()
        .catch(() => undefined);
    this.priming = false;
  }

  private meterOf({ run, isUp }: TaskRunner): Meter<Usage | undefined> | undefined {
    if (!run || !isUp) return undefined;
    const meter = this.runs.get(run) ?? new Meter(() => run.stats());
    this.runs.set(run, meter);
    return meter;
  }
}
