import { spawn, spawnSync } from 'node:child_process';
import { describeExit, startChild, type Child, type Launch } from '../../apps/cli/src/dev/child.js';

/** Signals `pids` when this process ends, however it ends, unless the result is called first. */
function atOurEnd(signal: string, pids: readonly number[]): () => void {
  const script = 'read line; kill -s "$0" "$@"; kill -s CONT "$@"';
  const args = ['-c', script, signal.replace('SIG', ''), ...pids.map(String)];
  const watchdog = spawn('sh', args, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  return () => void watchdog.kill('SIGKILL');
}

function childrenOf(pid: number): number[] {
  const { stdout } = spawnSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' });
  return stdout.split('\n').filter(Boolean).map(Number);
}

function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended.
    }
  }
}

/** A program that is killed, paused and started again, and never outlives the run. */
export class Process {
  /** How each run of it ended that nobody had asked to. */
  readonly crashes: string[] = [];
  private child: Child | undefined;
  private resumePaused: (() => void) | undefined;
  private ended = false;

  constructor(
    readonly launch: Launch,
    /** Postgres works in its children, and leaves shared memory behind if it is killed. */
    private readonly isFamily = false,
  ) {}

  get name(): string {
    return this.launch.name;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Resolves once it is up. */
  async start(): Promise<void> {
    if (this.ended) throw new Error(`${this.name} was ended for good.`);
    const { child, exit } = await startChild(this.launch, { onSpawn: (spawned) => this.adopt(spawned) });
    if (exit) throw new Error(describeExit(this.launch, exit));
    void child.exited.then((how) => this.child === child && this.crashes.push(describeExit(this.launch, how)));
  }

  kill(): Promise<void> {
    return this.release()?.kill() ?? Promise.resolve();
  }

  /** Asks it to stop, and resolves with how it ended. */
  async stop(): Promise<string | undefined> {
    const child = this.release();
    await child?.stop();
    return (await child?.exited)?.how;
  }

  signal(signal: NodeJS.Signals): void {
    if (this.pid) signalAll([this.pid], signal);
  }

  pause(): void {
    const { pid } = this;
    if (!pid) return;
    this.signal('SIGSTOP');
    const pids = [pid, ...(this.isFamily ? childrenOf(pid) : [])];
    const callOff = atOurEnd('SIGCONT', pids);
    signalAll(pids, 'SIGSTOP');
    this.resumePaused = () => {
      signalAll(pids, 'SIGCONT');
      callOff();
    };
  }

  resume(): void {
    this.resumePaused?.();
    this.resumePaused = undefined;
  }

  async end(): Promise<void> {
    this.ended = true;
    this.resume();
    await (this.isFamily ? this.stop() : this.kill());
  }

  private release(): Child | undefined {
    const { child } = this;
    this.child = undefined;
    return child;
  }

  private adopt(child: Child): void {
    this.child = child;
    if (this.ended) void child.kill();
    if (child.pid) void child.exited.then(atOurEnd(this.isFamily ? this.launch.stopSignal : 'SIGKILL', [child.pid]));
  }
}
