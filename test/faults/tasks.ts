import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskRun } from './history.js';

const POLL_MS = 100;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Watches the tasks' real processes. Each signs in, and then reads a pipe that ends when this process does. */
export class Tasks {
  readonly runs: TaskRun[] = [];
  /** A `raw_exec` task's configuration. */
  readonly config: object;
  private readonly register: string;
  private readonly pipe: number;
  private readonly poller = setInterval(() => this.look(), POLL_MS);

  constructor(directory: string) {
    const pipe = join(directory, 'tasks.pipe');
    this.register = join(directory, 'tasks.started');
    writeFileSync(this.register, '');
    execFileSync('mkfifo', [pipe]);
    this.pipe = openSync(pipe, 'r+');
    // Opening the pipe both ways first keeps a task that starts after the end from waiting for a writer.
    const script = 'echo "$NOMAD_ALLOC_ID $$" >> "$0" && exec 3<> "$1" < "$1" 3>&- && exec cat';
    this.config = { command: '/bin/sh', args: ['-c', script, this.register, pipe] };
  }

  get living(): TaskRun[] {
    this.look();
    return this.runs.filter(({ endedMs }) => endedMs === null);
  }

  end(): void {
    clearInterval(this.poller);
    closeSync(this.pipe);
  }

  private look(): void {
    for (const line of readFileSync(this.register, 'utf8').split('\n').slice(this.runs.length, -1)) {
      const [allocId = '', pid] = line.split(' ');
      this.runs.push({ allocId, pid: Number(pid), endedMs: null });
    }
    for (const run of this.runs) if (run.endedMs === null && !isAlive(run.pid)) run.endedMs = Date.now();
  }
}
