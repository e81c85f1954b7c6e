import { parseJob, type JobSpec } from '#libs/domain';

type Fields = Record<string, unknown>;

export const MS = 1e6;
export const SECOND = 1e9;
export const NO_RESTARTS = { Attempts: 0, Mode: 'fail' };

export function shell(script: string, fields: Fields = {}): Fields {
  return { Name: 't', Driver: 'raw_exec', Config: { command: '/bin/sh', args: ['-c', script] }, ...fields };
}

/** A job with one group, `g`. */
export function job(Type: JobSpec['Type'], Tasks: Fields[], group: Fields = {}, fields: Fields = {}): JobSpec {
  const TaskGroups = [{ Name: 'g', RestartPolicy: NO_RESTARTS, Tasks, ...group }];
  const parsed = parseJob({ ID: 'web', Type, TaskGroups, ...fields }, { region: 'global' });
  if (!parsed.ok) throw new Error(parsed.errors.join('\n'));
  return parsed.spec;
}

/** Prints its pid and waits, until a file `exit` appears in its directory with the code to exit with. */
export const OBEDIENT = 'echo $$; until [ -s exit ]; do sleep 0.05; done; code=$(cat exit); rm exit; exit $code';
