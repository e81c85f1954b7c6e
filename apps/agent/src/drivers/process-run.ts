import { processLaunch, type TaskSpec } from '#libs/domain';
import type { RunFiles } from '../process/run-files.js';
import { systemProcessTable } from '../process/table.js';
import { TaskProcess } from '../process/task-process.js';
import type { ExecRequest, Execution, Exit, TaskRun, Usage } from './driver.js';
import { execute } from './execute.js';
import type { ProcessHandle } from './handle.js';

/** A run of `raw_exec` or `exec`. */
export class ProcessRun extends TaskProcess implements TaskRun {
  constructor(
    readonly handle: ProcessHandle,
    files: RunFiles,
    wrapperExit?: Promise<void>,
  ) {
    super(handle, files, systemProcessTable(), wrapperExit);
  }

  exit(): Exit {
    return { status: this.files.exitStatus(), oomKilled: false };
  }

  setLogLimits(limits: TaskSpec['LogConfig']): void {
    this.files.setLogLimits(limits);
  }

  async insideAddress(): Promise<string | undefined> {
    return this.handle.address ?? undefined;
  }

  async exec(request: ExecRequest): Promise<Execution> {
    const { environment, workDirectory } = processLaunch(request.context);
    return execute(request.command, Object.fromEntries(environment), workDirectory, request);
  }

  async stats(): Promise<Usage | undefined> {
    return undefined;
  }
}
