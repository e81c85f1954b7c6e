import { z } from 'zod';
import { matchesAny as matchesAnyGlob } from '../constraint/index.js';
import { directoriesOf } from '../driver/view.js';
import type { TaskSpec } from '../jobspec/index.js';
import { nodeVariables, taskEnvironment, type AllocationContext, type DriverContext } from './environment.js';
import { interpolator } from './interpolate.js';

const processConfig = z.object({
  command: z.string(),
  args: z.array(z.string()).default([]),
  work_dir: z.string().optional(),
  denied_envvars: z.array(z.string()).default([]),
});

/** A process to start, with every reference filled in. */
export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly environment: ReadonlyMap<string, string>;
  readonly workDirectory: string;
}

export const rawExecLaunch = (context: AllocationContext, task: TaskSpec): Launch =>
  processLaunch({ ...context, task });

/** For `raw_exec` and `exec`. Its paths are as the task sees them. */
export function processLaunch(context: DriverContext): Launch {
  const config = processConfig.parse(context.task.Config);
  const environment = taskEnvironment(context);
  const fill = interpolator(environment, nodeVariables(context));
  return {
    command: fill(config.command),
    args: config.args.map(fill),
    environment: new Map([...environment].filter(([name]) => !matchesAnyGlob(config.denied_envvars, name))),
    workDirectory: config.work_dir === undefined ? directoriesOf(context).task : fill(config.work_dir),
  };
}
