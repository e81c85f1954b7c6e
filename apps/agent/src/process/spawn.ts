import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Launch, TaskSpec } from '#libs/domain';
import { currentLogIndex } from '../logs/log-files.js';
import { checkLaunch, findCommand } from './command.js';
import type { RunFiles } from './run-files.js';
import { wrapperScript } from './scripts.js';
import type { ProcessTable } from './table.js';
import { TaskProcess } from './task-process.js';
import { RUN_ID_VARIABLE } from './tree.js';

/** Names that a shell drops, sets or obeys, and the wrapper's own. */
const NOT_FOR_A_SHELL = /^(?![A-Za-z_]\w*$)|^(IFS|OPTIND|PPID|E?UID|PS[124]|ENV|SHELLOPTS|BASH.*|drover_.*)$/;

export interface SpawnRequest {
  readonly launch: Launch;
  readonly taskDirectory: string;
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

function wrapperEnvironment(launch: Launch, runId: string): { env: Record<string, string>; carriers: string[] } {
  const entries = [...launch.environment];
  const plain = entries.filter(([name]) => !NOT_FOR_A_SHELL.test(name));
  const carried = entries
    .filter(([name]) => NOT_FOR_A_SHELL.test(name))
    .map(([name, value], index): [string, string] => [`drover_env_${index}`, `${name}=${value}`]);
  const env = Object.fromEntries([...plain, ...carried, [RUN_ID_VARIABLE, runId]]);
  return { env, carriers: carried.map(([name]) => name) };
}

/** Starts the wrapper in a session of its own, so that nothing that ends the agent reaches it. */
export async function spawnHeld(request: SpawnRequest): Promise<HeldTask> {
  const { launch, logPrefix, logConfig, files, table } = request;
  checkLaunch(launch);
  const command = findCommand(launch, request.taskDirectory);
  files.reset();
  files.setLogLimits(logConfig);
  const logs = logConfig.Disabled
    ? ['', '0', '0']
    : [logPrefix, ...['stdout', 'stderr'].map((stream) => String(currentLogIndex(`${logPrefix}.${stream}`)))];

  const id = randomUUID();
  const { env, carriers } = wrapperEnvironment(launch, id);
  // `env`, which restores the carried variables, would take a path with `=` in it for one more.
  const invocation = carriers.length > 0 && command.includes('=') ? ['/usr/bin/nice', '-n', '0', command] : [command];
  const args = [files.directory, ...logs, process.env.PATH ?? '', ...invocation, ...launch.args];
  const child = spawn('/bin/sh', ['-c', `eval "$drover_script"`, 'drover-task', ...args], {
    cwd: launch.workDirectory,
    // In the environment, the script does not clutter `ps`.
    env: { ...env, drover_script: `unset drover_script\n${wrapperScript(carriers)}` },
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
