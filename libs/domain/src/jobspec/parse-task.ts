import { SECOND_NS } from './duration.js';
import { quote } from './format.js';
import type { TaskInput } from './input.js';
import { MAX_QUANTITY } from './limits.js';
import { checkName, checkTaskName } from './names.js';
import type { ServiceOwner } from './parse-check.js';
import { parseConfig } from './parse-config.js';
import { parseTaskFiles } from './parse-files.js';
import { parseAffinities, parseConstraints } from './parse-placement.js';
import { parseRestart } from './parse-recovery.js';
import { parseServices } from './parse-service.js';
import { parseMounts } from './parse-volumes.js';
import type { Report } from './report.js';
import { parseSignal } from './signals.js';
import type { GroupSpec, RestartSpec, TaskSpec } from './spec.js';
import { reportUnsupported } from './unsupported.js';

/** What a task takes from its group. */
export interface TaskContext extends ServiceOwner {
  readonly restart: RestartSpec;
  readonly diskMiB: number;
  readonly volumes: GroupSpec['Volumes'];
}

const MIN_MEMORY_MIB = 10;

function parseResources({ Resources = {} }: TaskInput, report: Report): TaskSpec['Resources'] {
  const asksForCores = reportUnsupported('resources', Resources, report).includes('Cores');
  const { CPU = 100, MemoryMB = 300, MemoryMaxMB = 0 } = Resources;
  if (!asksForCores) report.inRange('cpu', CPU, 1, MAX_QUANTITY);
  report.inRange('memory', MemoryMB, MIN_MEMORY_MIB, MAX_QUANTITY);
  if (MemoryMaxMB > 0 && MemoryMaxMB < MemoryMB)
    report.refuse(`memory_max (${MemoryMaxMB}) must not be less than memory (${MemoryMB})`);
  return { CPU, MemoryMB, MemoryMaxMB: report.inRange('memory_max', MemoryMaxMB, -1, MAX_QUANTITY) };
}

function parseLogs({ LogConfig = {} }: TaskInput, diskMiB: number, outer: Report): TaskSpec['LogConfig'] {
  const report = outer.within('logs');
  reportUnsupported('logs', LogConfig, report);
  const { MaxFiles = 10, MaxFileSizeMB = 10, Disabled = false } = LogConfig;
  report.inRange('max_files', MaxFiles, 1, MAX_QUANTITY);
  report.inRange('max_file_size', MaxFileSizeMB, 1, MAX_QUANTITY);
  if (!Disabled && MaxFiles * MaxFileSizeMB > diskMiB) {
    report.refuse(
      `${MaxFiles} files of ${MaxFileSizeMB} MB do not fit in the ephemeral_disk of ${diskMiB} MB; keep fewer or raise its size`,
    );
  }
  return { MaxFiles, MaxFileSizeMB, Disabled };
}

function parseLifecycle({ Lifecycle }: TaskInput, report: Report): TaskSpec['Lifecycle'] {
  if (!Lifecycle) return null;
  const { Hook, Sidecar = false } = Lifecycle;
  if (!Hook) report.refuse('lifecycle needs a hook: prestart, poststart or poststop');
  return { Hook: report.oneOf('lifecycle hook', Hook, ['prestart', 'poststart', 'poststop']), Sidecar };
}

function parseEnv({ Env = {} }: TaskInput, report: Report): TaskSpec['Env'] {
  for (const name of Object.keys(Env)) {
    if (name === '' || name.includes('=')) report.refuse(`env name ${quote(name)} may not be empty or contain "="`);
  }
  return Env;
}

export function parseTask(input: TaskInput, context: TaskContext, outer: Report): TaskSpec {
  const { Name = '', Driver = '', Config = {}, Meta = {}, ShutdownDelay = 0 } = input;
  const report = outer.within('task', Name);
  reportUnsupported('task', input, report);
  return {
    Name: checkTaskName(Name, report),
    Driver: checkName('driver', Driver, report),
    User: input.User ? checkName('user', input.User, report) : '',
    Leader: input.Leader ?? false,
    Lifecycle: parseLifecycle(input, report),
    Config: parseConfig(Driver, Config, report),
    Env: parseEnv(input, report),
    Meta,
    Constraints: parseConstraints(input.Constraints, 'task', report),
    Services: parseServices(input.Services, { ...context, taskName: Name }, report),
    Affinities: parseAffinities(input.Affinities, report),
    ...parseTaskFiles(input, report),
    VolumeMounts: parseMounts(input, context.volumes, report),
    Resources: parseResources(input, report),
    RestartPolicy: parseRestart(input.RestartPolicy, context.restart, report),
    KillSignal: parseSignal('kill_signal', input.KillSignal ?? '', report),
    KillTimeout: input.KillTimeout || 5 * SECOND_NS,
    ShutdownDelay,
    LogConfig: parseLogs(input, context.diskMiB, report),
  };
}
