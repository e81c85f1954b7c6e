import { parseJob } from '../parse-job.js';
import type { JobSpec } from '../spec.js';

type Fields = Record<string, unknown>;

/** Fields to put on a minimal job, its one group `g` and its one task `t`. */
export interface Overrides {
  job?: Fields;
  group?: Fields;
  task?: Fields;
}

export const SECOND = 1e9;
export const TARGET = { region: 'eu' };

export function jobWith({ job, group, task }: Overrides = {}): Fields {
  const Tasks = [{ Name: 't', Driver: 'raw_exec', Config: { command: '/bin/true' }, ...task }];
  return { ID: 'web', TaskGroups: [{ Name: 'g', Tasks, ...group }], ...job };
}

export function accepted(input: unknown): { spec: JobSpec; warnings: string[] } {
  const parsed = parseJob(input, TARGET);
  if (!parsed.ok) throw new Error(`refused: ${parsed.errors.join('\n')}`);
  return parsed;
}

export function specWith(overrides?: Overrides): JobSpec {
  return accepted(jobWith(overrides)).spec;
}

export function errorsOf(input: unknown): string[] {
  const parsed = parseJob(input, TARGET);
  return parsed.ok ? [] : parsed.errors;
}

/** A group with the port `http` and one service on it, with one check if `check` is given. */
export function withService(service: Fields, check?: Fields): Overrides {
  const Checks = check && [{ Type: 'http', Path: '/', Interval: SECOND, Timeout: SECOND, ...check }];
  const Networks = [{ DynamicPorts: [{ Label: 'http' }] }];
  return { group: { Networks, Services: [{ Name: 'api', PortLabel: 'http', Checks, ...service }] } };
}
