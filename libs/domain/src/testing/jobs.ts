import { parseJob, type JobSpec } from '../jobspec/index.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

/** Job files count in nanoseconds. */
export function ns(ms: number): number {
  return ms * 1e6;
}

type Fields = Record<string, unknown>;

export interface GroupOptions {
  name?: string;
  count?: number;
  /** What the task runs. Changing it replaces every copy. */
  release?: string;
  cpuMhz?: number;
  memoryMiB?: number;
  /** The port `http`: a number for a static one. */
  port?: number | 'dynamic';
  surge?: boolean;
  update?: Fields;
  migrate?: Fields;
  reschedule?: Fields;
  disconnect?: Fields;
  constraints?: Fields[];
  /** Anything else, in Nomad's own field names. */
  group?: Fields;
}

export interface JobOptions extends GroupOptions {
  id?: string;
  /** In place of the one group `app`. Each starts from the job's options. */
  groups?: GroupOptions[];
  job?: Fields;
}

function networkWith(port: number | 'dynamic'): Fields {
  return port === 'dynamic'
    ? { DynamicPorts: [{ Label: 'http' }] }
    : { ReservedPorts: [{ Label: 'http', Value: port }] };
}

function groupWith(options: GroupOptions): Fields {
  const { name = 'app', count = 1, release = 'one', cpuMhz = 100, memoryMiB = 100, port, surge } = options;
  const Config = { command: `/srv/${release}` };
  return {
    Name: name,
    Count: count,
    Meta: surge ? { drover_surge: '1' } : null,
    Networks: port ? [networkWith(port)] : null,
    Update: options.update,
    Migrate: options.migrate,
    ReschedulePolicy: options.reschedule,
    Disconnect: options.disconnect,
    Constraints: options.constraints,
    Tasks: [{ Name: 'main', Driver: 'raw_exec', Config, Resources: { CPU: cpuMhz, MemoryMB: memoryMiB } }],
    ...options.group,
  };
}

function jobWith(Type: JobSpec['Type'], defaultId: string, options: JobOptions): JobSpec {
  const TaskGroups = (options.groups ?? [{}]).map((group) => groupWith({ ...options, ...group }));
  const sent = JSON.stringify({ ID: options.id ?? defaultId, Type, TaskGroups, ...options.job });
  const parsed = parseJob(JSON.parse(sent), { region: 'global' });
  if (!parsed.ok) throw new Error(`The test's job is invalid: ${parsed.errors.join('; ')}`);
  return parsed.spec;
}

/** Named `web` unless told otherwise. */
export function service(options: JobOptions = {}): JobSpec {
  return jobWith('service', 'web', options);
}

/** Named `report` unless told otherwise. */
export function batch(options: JobOptions = {}): JobSpec {
  return jobWith('batch', 'report', options);
}

/** Named `logs` unless told otherwise. */
export function system(options: JobOptions = {}): JobSpec {
  return jobWith('system', 'logs', options);
}

/** Named `patch` unless told otherwise. */
export function sysbatch(options: JobOptions = {}): JobSpec {
  return jobWith('sysbatch', 'patch', options);
}

export const DISTINCT_HOSTS = { Operand: 'distinct_hosts' };

export function where(attribute: string, value: string): Fields {
  return { LTarget: `\${${attribute}}`, Operand: '=', RTarget: value };
}

export function onNode(name: string): Fields {
  return where('node.unique.name', name);
}

/** Even, unless `percents` gives each value its share. */
export function spreadOver(attribute: string, percents: Record<string, number> = {}): Fields {
  const SpreadTarget = Object.entries(percents).map(([Value, Percent]) => ({ Value, Percent }));
  return { Spreads: [{ Attribute: `\${${attribute}}`, SpreadTarget }] };
}
