import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { AllocationReport, Assignment, DriverContext, JobSpec } from '#libs/domain';
import { stopAllTasks } from '../../index.js';
import { AllocationStore } from '../../store/allocation-store.js';
import { until } from '../../testing/bench.js';
import { ScriptedApi } from '../../testing/scripted-api.js';
import { adoptRun, type ExecRequest, type RunHandle } from '../index.js';

const DROVER = fileURLToPath(new URL('../../../../../bin/drover.js', import.meta.url));

/** Somewhere else for the agent to run. */
interface Host {
  inside(...command: string[]): [string, string[]];
  admit(url: string): Promise<{ url: string; close(): void }>;
}

/** A `drover agent` process that a file's tests share, facing a scripted API. */
export class TestNode {
  readonly dataDir = realpathSync(mkdtempSync(join(tmpdir(), 'drover node-')));
  api!: ScriptedApi;
  private door: { url: string; close(): void } | undefined;
  private child: ChildProcess | undefined;
  private readonly specs = new Map<string, JobSpec>();

  constructor(
    private readonly flags: string[],
    private readonly host?: Host,
  ) {
    chmodSync(this.dataDir, 0o755);
  }

  get profile() {
    return this.api.hellos.at(-1)!.profile;
  }

  async start(...flags: string[]): Promise<void> {
    this.api ??= await ScriptedApi.start();
    this.door ??= await this.host?.admit(this.api.url);
    const hellos = this.api.hellos.length;
    const args = [
      DROVER,
      'agent',
      '--address',
      (this.door ?? this.api).url,
      '--data-dir',
      this.dataDir,
      ...this.flags,
      ...flags,
    ];
    const [command, words] = this.host?.inside(process.execPath, ...args) ?? [process.execPath, args];
    this.child = spawn(command, words, { stdio: 'ignore' });
    await until(() => this.api.hellos.length > hellos || this.child?.exitCode !== null);
    if (this.child.exitCode !== null) throw new Error(`The agent exited with ${this.child.exitCode}`);
  }

  async kill(): Promise<void> {
    if (this.child?.kill('SIGKILL')) await once(this.child, 'exit');
  }

  async close(): Promise<void> {
    await this.kill();
    this.door?.close();
    this.api?.close();
    await stopAllTasks(this.dataDir);
    rmSync(this.dataDir, { recursive: true });
  }

  assign(spec: JobSpec, fields?: Partial<Assignment>): string {
    const allocId = this.api.assign(spec, fields);
    this.specs.set(allocId, spec);
    return allocId;
  }

  /** Fails at once, with the tasks' events, if it ends in another way. */
  async reaches(allocId: string, status: string): Promise<AllocationReport> {
    const report = await until(() => {
      const last = this.api.report(allocId);
      return last && [status, 'complete', 'failed'].includes(last.status) ? last : undefined;
    });
    if (report.status !== status)
      throw new Error(`${report.status}: ${this.events(allocId)}\n${this.output(allocId, 't.stderr.0')}`);
    return report;
  }

  /** What it printed, once it has ended well. */
  async outputOf(spec: JobSpec, fields?: Partial<Assignment>): Promise<string> {
    const allocId = this.assign(spec, fields);
    await this.reaches(allocId, 'complete');
    return this.output(allocId);
  }

  /** Its events, once it has failed. */
  async failureOf(spec: JobSpec, fields?: Partial<Assignment>): Promise<string> {
    const allocId = this.assign(spec, fields);
    await this.reaches(allocId, 'failed');
    return this.events(allocId);
  }

  async stop(allocId: string): Promise<void> {
    this.api.change(allocId, { desired: 'stop' });
    await this.reaches(allocId, 'complete');
  }

  events(allocId: string): string {
    return this.api
      .report(allocId)!
      .tasks.flatMap((task) => task.events.map((event) => `${event.type}: ${event.message}`))
      .join('\n');
  }

  path(allocId: string, ...parts: string[]): string {
    return join(this.dataDir, 'alloc', allocId, ...parts);
  }

  output(allocId: string, log = 't.stdout.0'): string {
    const path = this.path(allocId, 'alloc', 'logs', log);
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }

  /** The first task's run, found from its stored handle as another agent would. */
  async adopt(allocId: string) {
    const store = new AllocationStore(this.dataDir, allocId);
    const handle: RunHandle = await until(async () => (await store.progress.read())?.tasks[0]?.run?.handle);
    const job = this.specs.get(allocId)!;
    const context: DriverContext = {
      assignment: (await store.order.read())!.assignment,
      job,
      group: job.TaskGroups[0]!,
      task: job.TaskGroups[0]!.Tasks[0]!,
      node: { ...this.profile, id: 'n' },
      directory: store.directory,
      hostEnvironment: { PATH: '/usr/bin:/bin' },
    };
    const run = adoptRun(handle, store.runPlace(context.task.Name));
    const start = (script: string, fields: Partial<ExecRequest> = {}) =>
      run.exec({ context, command: ['/bin/sh', '-c', script], abort: new AbortController().signal, ...fields });
    const exec = async (script: string, input = '') => {
      const { stdin, stdout, stderr, exited } = await start(script);
      stdin.end(input);
      const [out, err, status] = await Promise.all([text(stdout), text(stderr), exited]);
      return { out, err, status };
    };
    return { run, handle, start, exec };
  }
}
