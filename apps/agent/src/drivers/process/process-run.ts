import { execCapabilities, processLaunch, type DriverContext, type TaskSpec } from '#libs/domain';
import { checkLaunch } from '../../process/command.js';
import { handOver, type Confinement } from '../../process/hand-over.js';
import type { RunFiles } from '../../process/run-files.js';
import { systemProcessTable } from '../../process/table.js';
import { TaskProcess } from '../../process/task-process.js';
import { usageOf } from '../../process/usage.js';
import { ownerOf, type Account } from '../accounts.js';
import type { ExecRequest, Execution, Exit, TaskRun, Usage } from '../driver.js';
import type { ProcessHandle } from '../handle.js';
import { removeCgroups, sawOomKill } from './cgroups.js';
import { execute } from './execute.js';
import { becomeUser, enterNamespaces, joinCgroups } from './stages.js';

/** What the agent's environment says of its own user would mislead a task that runs as another. */
export function asAccount(context: DriverContext, account: Account | undefined): DriverContext {
  if (!account) return context;
  const { name, home } = account;
  // An isolated task has no /home, and no directory of the host's for temporary files.
  const places = context.task.Driver === 'exec' ? { HOME: '/local', TMPDIR: '/tmp' } : { HOME: home };
  return { ...context, hostEnvironment: { ...context.hostEnvironment, USER: name, LOGNAME: name, ...places } };
}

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
    const status = this.files.exitStatus();
    return { status, oomKilled: status !== 0 && (this.files.wasOomKilled() || sawOomKill(this.handle.cgroups)) };
  }

  override async gone(killAtMs: number, abort: AbortSignal): Promise<void> {
    await super.gone(killAtMs, abort);
    if (sawOomKill(this.handle.cgroups)) this.files.recordOomKill();
    await removeCgroups(this.handle.cgroups, abort);
  }

  setLogLimits(limits: TaskSpec['LogConfig']): void {
    this.files.setLogLimits(limits);
  }

  async insideAddress(): Promise<string | undefined> {
    return this.handle.address ?? undefined;
  }

  async exec(request: ExecRequest): Promise<Execution> {
    const { driver, cgroups, address, id } = this.handle;
    const [command = '', ...args] = request.command;
    const main = await this.main();
    if (!main) throw new Error('the task is not running');
    const owner = await ownerOf(request.context.task);
    const launch = { ...processLaunch(asAccount(request.context, owner)), command, args };
    const isExec = driver === 'exec';
    checkLaunch(isExec ? { ...launch, workDirectory: '/' } : launch);

    // The command's parent, since the task could lead its own namespaces anywhere.
    const kinds = ['mount', 'net', 'uts', 'ipc', 'pid'];
    const enter = isExec || address !== null ? [...joinCgroups(cgroups), ...enterNamespaces(main.parent, kinds)] : [];
    const become = owner ? becomeUser(owner, isExec ? execCapabilities(launch.config, owner.uid) : undefined) : [];
    const confinement: Confinement = { enter, become, toHost: enter.length > 0 ? (path) => path : undefined };
    const { env, cwd, words } = handOver(launch, id, confinement);
    return execute([...enter, ...words], env, cwd, request);
  }

  async stats(): Promise<Usage | undefined> {
    const { workers } = await this.tree.members();
    return workers.length === 0 ? undefined : usageOf(workers.map(({ pid }) => pid));
  }
}
