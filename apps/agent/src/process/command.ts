import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import type { Launch } from '#libs/domain';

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

/** Throws, naming the cause, unless the operating system could be given this launch. */
export function checkLaunch({ command, args, environment, workDirectory }: Launch): void {
  if ([command, ...args].some((text) => text.includes('\0'))) throw new Error('an argument holds a NUL character');
  for (const [name, value] of environment) {
    if (!/^[^=\0-][^=\0]*$/.test(name)) throw new Error(`${JSON.stringify(name)} cannot name an environment variable`);
    if (value.includes('\0')) throw new Error(`the environment variable ${name} holds a NUL character`);
  }
  if (!isAbsolute(workDirectory) || !isKind(workDirectory, 'isDirectory')) {
    throw new Error(`work_dir ${JSON.stringify(workDirectory)} is not a directory`);
  }
}

/** Looks in the task's `local`, in its directory and its working directory, and then along its PATH and the agent's. */
export function findCommand({ command, environment, workDirectory }: Launch, taskDirectory: string): string {
  const searchPath = command.includes('/') ? [] : [environment.get('PATH'), process.env.PATH];
  const directories = [
    join(taskDirectory, 'local'),
    taskDirectory,
    workDirectory,
    ...searchPath.flatMap((path) => path?.split(delimiter) ?? []),
  ];
  const files = directories.map((each) => resolve(workDirectory, each, command)).filter((at) => isKind(at, 'isFile'));
  const found = files.find(isExecutable);
  if (found) return found;
  if (files[0]) throw new Error(`${JSON.stringify(files[0])} is not executable`);
  const where = isAbsolute(command) ? '' : " in the task's directory or on the PATH";
  throw new Error(`command ${JSON.stringify(command)} was not found${where}`);
}
