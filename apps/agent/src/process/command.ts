import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import type { Launch } from '#libs/domain';

/** Where the agent finds what a task knows by this absolute path. */
export type ToHost = (path: string) => string;
const samePath: ToHost = (path) => path;

function isKind(path: string, kind: 'isFile' | 'isDirectory'): boolean {
  try {
    return statSync(path)[kind]();
  } catch {
    return false;
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function checkEnvironment(environment: Launch['environment']): void {
  for (const [name, value] of environment) {
    if (!/^[^=\0-][^=\0]*$/.test(name)) throw new Error(`${JSON.stringify(name)} cannot name an environment variable`);
    if (value.includes('\0')) throw new Error(`the environment variable ${name} holds a NUL character`);
  }
}

/** Throws, naming the cause, unless the operating system could be given this launch. */
export function checkLaunch({ command, args, environment, workDirectory }: Launch, toHost = samePath): void {
  if ([command, ...args].some((text) => text.includes('\0'))) throw new Error('an argument holds a NUL character');
  checkEnvironment(environment);
  if (!isAbsolute(workDirectory) || !isKind(toHost(workDirectory), 'isDirectory')) {
    throw new Error(`work_dir ${JSON.stringify(workDirectory)} is not a directory`);
  }
}

/** Looks in the task's `local`, in its directory and its working directory, and then along its PATH and the agent's. */
export function commandCandidates(
  { command, environment, workDirectory }: Launch,
  taskDirectory: string,
  toHost = samePath,
): string[] {
  const searchPath = command.includes('/') ? [] : [environment.get('PATH'), process.env.PATH];
  const directories = [
    join(taskDirectory, 'local'),
    taskDirectory,
    workDirectory,
    ...searchPath.flatMap((path) => path?.split(delimiter) ?? []),
  ];
  return directories.map((each) => resolve(workDirectory, each, command)).filter((at) => isKind(toHost(at), 'isFile'));
}

export function findCommand(launch: Launch, taskDirectory: string, toHost = samePath): string {
  const { command } = launch;
  const files = commandCandidates(launch, taskDirectory, toHost);
  const found = files.find((path) => isExecutable(toHost(path)));
  if (found) return found;
  if (files[0]) throw new Error(`${JSON.stringify(files[0])} is not executable`);
  const where = isAbsolute(command) ? '' : " in the task's directory or on the PATH";
  throw new Error(`command ${JSON.stringify(command)} was not found${where}`);
}
