import { matchesAny as matchesAnyGlob } from '../constraint/index.js';
import { dockerConfigSchema, type DockerConfig } from '../driver/docker-config.js';
import { execConfigSchema, type ExecConfig } from '../driver/process-config.js';
import { readConfig } from '../driver/read-config.js';
import { directoriesOf } from '../driver/view.js';
import { nodeVariables, taskEnvironment, type DriverContext } from './environment.js';
import { interpolator, type Interpolator, type Variables } from './interpolate.js';

/** A process to start, with every reference filled in. */
export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly environment: Variables;
  readonly workDirectory: string;
}

export interface ContainerLaunch {
  readonly config: DockerConfig;
  readonly environment: Variables;
}

export function fillerOf(context: DriverContext, environment: Variables = taskEnvironment(context)): Interpolator {
  return interpolator(environment, nodeVariables(context));
}

/** For `raw_exec` and `exec`. Its paths are as the task sees them. */
export function processLaunch(context: DriverContext): Launch & { readonly config: ExecConfig } {
  const environment = taskEnvironment(context);
  const config = readConfig(execConfigSchema, context.task.Config, fillerOf(context, environment));
  return {
    command: config.command,
    args: config.args,
    environment: new Map([...environment].filter(([name]) => !matchesAnyGlob(config.denied_envvars, name))),
    workDirectory: config.work_dir || directoriesOf(context).task,
    config,
  };
}

export function containerLaunch(context: DriverContext): ContainerLaunch {
  const environment = taskEnvironment(context);
  return { config: readConfig(dockerConfigSchema, context.task.Config, fillerOf(context, environment)), environment };
}
