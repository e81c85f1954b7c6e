import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Program } from './programs.js';

/** A loaded machine starts a JVM, or replays a long log, slowly. */
const READY_TIMEOUT_MS = 300_000;
const READY_POLL_MS = 50;
/** How long to wait for something that a killed predecessor still holds. */
const PREDECESSOR_TIMEOUT_MS = 60_000;
const PREDECESSOR_POLL_MS = 250;
/** A child that ignores its stop signal this long is killed. All of them recover from that. */
const STOP_TIMEOUT_MS = 8_000;
/** A log past this size is set aside at the next start, replacing the one set aside before. */
const MAX_LOG_BYTES = 10 * 1024 * 1024;
const TAIL_BYTES = 2_000;

/** How to start a long-running program, and how to tell that it is up. */
export interface Launch extends Program {
  readonly name: string;
  readonly logFile: string;
  readonly stopSignal: NodeJS.Signals;
  /** Without this, the child gets an IPC channel and reports for itself. */
  readonly isReady?: () => Promise<boolean>;
  readonly beforeStart?: () => void;
  /** Output that means "my killed predecessor has not let go yet". */
  readonly predecessorLingers?: RegExp;
}

/** What a `drover` child tells `drover dev`. */
export type ChildReport = { type: 'ready' } | { type: 'failed'; message: string };

/** Opens a log for appending, and says where the new output will start. */
export function openLog(file: string): { fd: number; offset: number } {
  mkdirSync(dirname(file), { recursive: true });
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_LOG_BYTES) renameSync(file, `${file}.1`);
  return { fd: openSync(file, 'a'), offset: size > MAX_LOG_BYTES ? 0 : size };
}

function readTail(file: string, offset: number): string {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size <= offset) return '';
  const tail = Buffer.alloc(Math.min(size - offset, TAIL_BYTES));
  const fd = openSync(file, 'r');
  readSync(fd, tail, 0, tail.length, size - tail.length);
  closeSync(fd);
  return tail.toString().trim();
}

export interface Exit {
  /** "was killed by SIGKILL" or "exited with code 1". */
  readonly how: string;
  /** Whether someone ended it, rather than it failing by itself. */
  readonly killed: boolean;
  /** Its own last words. */
  readonly message: string;
}

/** One run of a launch, in our process group. It writes straight to its log, so it does not depend on us. */
export class Child {
  readonly exited: Promise<Exit>;
  private readonly process: ChildProcess;
  private exit: Exit | undefined;
  private report: ChildReport | undefined;

  constructor(private readonly launch: Launch) {
    const { command, args, cwd, env, uid, gid, logFile } = launch;
    launch.beforeStart?.();
    const { fd, offset } = openLog(logFile);
    const channel = launch.isReady ? 'ignore' : 'ipc';
    this.process = spawn(command, args, { cwd, env, uid, gid, stdio: ['ignore', fd, fd, channel] });
    closeSync(fd);
    this.process.on('message', (report: ChildReport) => (this.report = report));
    this.exited = new Promise<Exit>((resolve) => {
      this.process.on('error', ({ message }) => resolve({ how: 'could not be run', killed: false, message }));
      this.process.once('close', (code, signal) =>
        resolve({
          how: signal ? `was killed by ${signal}` : `exited with code ${code}`,
          killed: code === 0 || signal === 'SIGKILL' || signal === 'SIGTERM',
          message: this.report?.type === 'failed' ? this.report.message : readTail(logFile, offset),
        }),
      );
    }).then((exit) => (this.exit = exit));
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  /** Resolves to nothing once the child is up, or to its exit if that comes first. */
  async cameUp(signal?: AbortSignal): Promise<Exit | undefined> {
    const deadline = performance.now() + READY_TIMEOUT_MS;
    while (!this.exit) {
      if (this.report?.type === 'ready' || (await this.launch.isReady?.())) return undefined;
      if (performance.now() > deadline) {
        await this.kill();
        return { ...(await this.exited), how: `was not up after ${READY_TIMEOUT_MS / 1000} s`, killed: false };
      }
      await sleep(READY_POLL_MS, undefined, { signal });
    }
    return this.exit;
  }

  signal(signal: NodeJS.Signals): void {
    this.process.kill(signal);
  }

  async stop(): Promise<void> {
    const timer = setTimeout(() => this.process.kill('SIGKILL'), STOP_TIMEOUT_MS);
    this.process.kill(this.launch.stopSignal);
    await this.exited;
    clearTimeout(timer);
  }

  async kill(): Promise<void> {
    this.process.kill('SIGKILL');
    await this.exited;
  }
}

export function describeExit(launch: Launch, exit: Exit): string {
  return `${launch.name} ${exit.how}${exit.message ? `: ${exit.message}` : '.'}`;
}

/** Starts a child and waits until it is up, or has exited. */
export async function startChild(
  launch: Launch,
  { signal, onSpawn }: { signal?: AbortSignal; onSpawn: (child: Child) => void },
): Promise<{ child: Child; exit: Exit | undefined }> {
  const deadline = performance.now() + PREDECESSOR_TIMEOUT_MS;
  for (;;) {
    signal?.throwIfAborted();
    const child = new Child(launch);
    onSpawn(child);
    const exit = await child.cameUp(signal);
    if (!exit || !launch.predecessorLingers?.test(exit.message) || performance.now() > deadline) return { child, exit };
    await sleep(PREDECESSOR_POLL_MS, undefined, { signal });
  }
}
