import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { until } from './until.js';

export const checkout = fileURLToPath(new URL('../..', import.meta.url));

/** Enough to explain a failure. */
const MAX_OUTPUT_CHARS = 100_000;

export interface DroverOptions {
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
}

// Ctrl-C does not reach a group of its own, so this stops it when the test process goes and the pipe closes.
function stopWithUs(pid: number): () => void {
  const script = 'read line; kill -TERM "$0"';
  const watchdog = spawn('sh', ['-c', script, String(pid)], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  return () => void watchdog.kill('SIGKILL');
}

/** The built `drover` command, as the leader of a process group of its own, like a shell's job. */
export class DroverProcess {
  /** Standard output and error, as they came. */
  output = '';
  running = true;
  /** The exit code, or null after a signal. */
  readonly exited: Promise<number | null>;
  readonly pid: number;
  private readonly child: ChildProcessByStdio<null, Readable, Readable>;

  constructor(args: readonly string[], { env, cwd }: DroverOptions = {}) {
    const isSetting = (name: string): boolean => name.startsWith('DROVER_') && name !== 'DROVER_POSTGRES_BIN';
    const inherited = Object.entries(process.env).filter(([name]) => !isSetting(name));
    this.child = spawn(process.execPath, [`${checkout}bin/drover.js`, ...args], {
      cwd,
      env: { ...Object.fromEntries(inherited), ...env },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    if (!this.child.pid) throw new Error('Could not start drover.');
    this.pid = this.child.pid;
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (this.output = (this.output + text).slice(-MAX_OUTPUT_CHARS)));
    }
    this.child.once('exit', stopWithUs(this.pid));
    this.exited = new Promise((resolve) => this.child.once('close', resolve));
    void this.exited.then(() => (this.running = false));
  }

  /** Signals this process alone, and waits for its end. */
  signal(signal: NodeJS.Signals): Promise<number | null> {
    this.child.kill(signal);
    return this.exited;
  }

  /** Signals the whole group, as Ctrl-C does, and waits for this process's end. */
  signalGroup(signal: NodeJS.Signals): Promise<number | null> {
    if (this.child.exitCode === null && this.child.signalCode === null) process.kill(-this.pid, signal);
    return this.exited;
  }

  /** Like `until`, but fails at once, with the output, if the process ends first. */
  async until(what: string, condition: () => unknown): Promise<void> {
    await until(async () => !this.running || (await condition()), { what }).catch((error: Error) => {
      throw new Error(`${error.message}\n${this.output}`);
    });
    if (!this.running) throw new Error(`drover ended while we waited for ${what}:\n${this.output}`);
  }
}

/** Runs `drover` to its end. */
export async function runDrover(
  args: readonly string[],
  options?: DroverOptions,
): Promise<{ code: number | null; output: string }> {
  const drover = new DroverProcess(args, options);
  return { code: await drover.exited, output: drover.output };
}
