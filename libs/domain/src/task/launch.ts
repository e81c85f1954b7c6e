import { z } from 'zod';
import { matchesAny as matchesAnyGlob } from '../constraint/index.js';
import type { TaskSpec } from '../jobspec/index.js';
import { nodeVariables, taskEnvironment, type AllocationContext } from './environment.js';
import { interpolator } from './interpolate.js';

const rawExecConfig = z.object({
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

export function rawExecLaunch(context: AllocationContext, task: TaskSpec): Launch {
  const config = rawExecConfig.parse(task.Config);
  const environment = taskEnvironment({ ...context, task });
  const fill = interpolator(environment, nodeVariables(context));
  return {
    command: fill(config.command),
    args: config.args.map(fill),
    environment: new Map([...environment].filter(([name]) => !matchesAnyGlob(config.denied_envvars, name))),
    workDirectory: config.work_dir === undefined ? `${context.directory}/${task.Name}` : fill(config.work_dir),
  };
}
