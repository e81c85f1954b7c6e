import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Launch, TaskSpec } from '#libs/domain';
import { currentLogIndex } from '../logs/log-files.js';
import { checkLaunch, findCommand } from './command.js';
import { handOver, type Confinement } from './hand-over.js';
import type { RunFiles } from './run-files.js';
import { BECOME_TASK, WRAPPER } from './scripts.js';
import type { ProcessTable } from './table.js';
import { TaskProcess } from './task-process.js';

export interface SpawnRequest {
  readonly launch: Launch;
  /** As the task sees it. */
  readonly taskDirectory: string;
  readonly confinement?: Confinement | undefined;
  /** The logs' path, less `.stdout.N`. */
  readonly logPrefix: string;
  readonly logConfig: TaskSpec['LogConfig'];
  readonly files: RunFiles;
  readonly table: ProcessTable;
}

/** A wrapper that waits for the word to start its command. */
export interface HeldTask {
  readonly process: TaskProcess;
  readonly wrapperExit: Promise<void>;
  readonly release: () => void;
  readonly cancel: () => void;
}

/** Starts the wrapper in a session of its own, so that nothing that ends the agent reaches it. */
export async function spawnHeld(request: SpawnRequest): Promise<HeldTask> {
  const { launch, confinement, logPrefix, logConfig, files, table } = request;
  checkLaunch(launch, confinement?.toHost);
  const command = findCommand(launch, request.taskDirectory, confinement?.toHost);
  const logs = logConfig.Disabled
    ? ['', '0', '0']
    : [logPrefix, ...['stdout', 'stderr'].map((stream) => String(currentLogIndex(`${logPrefix}.${stream}`)))];

  const id = randomUUID();
  const { env, cwd, words } = handOver({ ...launch, command }, id, confinement);
  const outputs = logConfig.Disabled ? ['/dev/null', '/dev/null'] : files.pipes;
  const become = ['/bin/sh', '-c', BECOME_TASK, 'task', files.directory, ...outputs, ...words];
  const args = [files.directory, ...logs, process.env.PATH ?? '', ...(confinement?.enter ?? []), ...become];
  const child = spawn('/bin/sh', ['-c', `eval "$drover_script"`, 'drover-task', ...args], {
    cwd,
    // In the environment, the script does not clutter `ps`.
    env: { ...env, drover_script: `unset drover_script\n${WRAPPER}` },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exit = new Promise<void>((resolve) => child.once('exit', () => resolve()));
  await once(child, 'spawn');
  child.unref();
  child.stdin.on('error', () => undefined); // A wrapper that has died is noticed by its exit.

  try {
    const wrapper = child.pid === undefined ? undefined : await table.find(child.pid);
    if (!wrapper) throw new Error('/bin/sh exited at once');
    const { pid, boot, started } = wrapper;
    return {
      process: new TaskProcess({ id, wrapper: { pid, boot, started } }, files, table, exit),
      wrapperExit: exit,
      release: () => void child.stdin.end('\n'),
      cancel: () => void child.stdin.destroy(),
    };
  } catch (error) {
    child.stdin.destroy();
    throw error;
  }
}
