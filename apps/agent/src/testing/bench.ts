import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, jest } from '@jest/globals';
import pino from 'pino';
import type { AllocationReport } from '#libs/domain';
import { startAgent, stopAllTasks, type AgentOptions, type RunningAgent } from '../index.js';
import { systemProcessTable } from '../process/table.js';
import { ScriptedApi } from './scripted-api.js';

const PATIENCE_MS = 60_000;
const DROVER = fileURLToPath(new URL('../../../../bin/drover.js', import.meta.url));

export async function until<Value>(look: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`Never came true: ${String(look)}`);
}

export async function isAlive(pid: number): Promise<boolean> {
  return (await systemProcessTable().find(pid)) !== undefined;
}

/** A real agent with real tasks, facing a scripted API. */
export class Bench {
  api!: ScriptedApi;
  dataDir = '';
  agent: RunningAgent | undefined;
  private child: ChildProcess | undefined;

  options(fields: Partial<AgentOptions> = {}): AgentOptions {
    const node = { name: 'n1', nodePool: 'default', datacenter: 'dc1', rawExec: true, version: '0.0.0' };
    return { addresses: [this.api.url], dataDir: this.dataDir, ...node, logger: pino({ enabled: false }), ...fields };
  }

  async start(fields?: Partial<AgentOptions>): Promise<RunningAgent> {
    return (this.agent = await startAgent(this.options(fields)));
  }

  /** As `drover agent`, in a process group of its own. */
  spawn(): void {
    const args = [DROVER, 'agent', '--address', this.api.url, '--data-dir', this.dataDir];
    this.child = spawn(process.execPath, args, { detached: true, stdio: 'ignore' });
  }

  async killSpawned(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (!child?.pid || child.exitCode !== null) return;
    process.kill(-child.pid, 'SIGKILL');
    await once(child, 'exit');
  }

  reported(allocId: string, test: string | ((report: AllocationReport) => unknown)) {
    return until(() => {
      const report = this.api.report(allocId);
      return report && (typeof test === 'string' ? report.status === test : test(report)) ? report : undefined;
    });
  }

  path(allocId: string, ...parts: string[]): string {
    return join(this.dataDir, 'alloc', allocId, ...parts);
  }

  output(allocId: string, log = 't.stdout.0'): string {
    const path = this.path(allocId, 'alloc', 'logs', log);
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }

  /** Waits until the task has printed this many lines, each a pid. */
  pids(allocId: string, count = 1, log?: string): Promise<number[]> {
    return until(() => {
      const lines = this.output(allocId, log).split('\n').slice(0, -1);
      return lines.length >= count ? lines.map(Number) : undefined;
    });
  }

  /** For a task that runs `OBEDIENT`. */
  exit(allocId: string, code: number, task = 't'): void {
    writeFileSync(this.path(allocId, task, 'exit'), String(code));
  }
}

export const eventTypes = (report: AllocationReport, task = 0): string[] =>
  report.tasks[task]!.events.map((event) => event.type);

/** Gives each test of a file a fresh bench, and leaves no process behind. */
export function useBench(): Bench {
  const bench = new Bench();
  jest.setTimeout(3 * PATIENCE_MS);
  beforeEach(async () => {
    bench.dataDir = realpathSync(mkdtempSync(join(tmpdir(), 'drover agent-')));
    bench.api = await ScriptedApi.start();
  });
  afterEach(async () => {
    await bench.killSpawned();
    await bench.agent?.stop();
    bench.api.close();
    await stopAllTasks(bench.dataDir);
    rmSync(bench.dataDir, { recursive: true });
  });
  return bench;
}
