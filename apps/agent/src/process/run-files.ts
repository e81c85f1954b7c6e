import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskSpec } from '#libs/domain';
import { codeOf } from '#libs/errors';

const MIB = 1024 * 1024;

/** The files through which the agent and the wrapper of one run of a task talk, whichever of them is alive. */
export class RunFiles {
  constructor(readonly directory: string) {}

  get pipes(): string[] {
    return ['stdout', 'stderr'].map((stream) => join(this.directory, stream));
  }

  reset(): void {
    rmSync(this.directory, { recursive: true, force: true });
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
  }

  /** The pumps read these as they go, so a running task takes on new ones. */
  setLogLimits({ MaxFileSizeMB, MaxFiles }: TaskSpec['LogConfig']): void {
    const path = join(this.directory, 'limits');
    writeFileSync(`${path}.new`, `${MaxFileSizeMB * MIB} ${MaxFiles}\n`);
    renameSync(`${path}.new`, path);
  }

  /** Undefined unless the command was started. */
  started(): { readonly taskPid: number; readonly pumpPids: readonly number[] } | undefined {
    const [taskPid, ...pumpPids] = this.numbers('started');
    return taskPid === undefined ? undefined : { taskPid, pumpPids };
  }

  /** As a shell gives it: 128 plus the number of the signal, if one ended the task. */
  exitStatus(): number | undefined {
    return this.numbers('exit')[0];
  }

  /** For a run that has no wrapper to do it. */
  recordExit(status: number): void {
    writeFileSync(join(this.directory, 'exit'), `${status}\n`);
  }

  recordOomKill(): void {
    writeFileSync(join(this.directory, 'oom'), '');
  }

  wasOomKilled(): boolean {
    return existsSync(join(this.directory, 'oom'));
  }

  /** What went wrong on the way to the command, if anything was said. */
  complaint(): string {
    return this.text('complaint').trim().replace(/\s+/g, ' ');
  }

  /** Empty unless the file holds a whole line. */
  numbers(name: string): number[] {
    const line = this.text(name);
    return line.endsWith('\n') ? line.trim().split(/ +/).map(Number) : [];
  }

  private text(name: string): string {
    try {
      return readFileSync(join(this.directory, name), 'utf8');
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return '';
      throw error;
    }
  }
}
