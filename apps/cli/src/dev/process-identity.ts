import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** The same patience as with our own children. */
const STOP_TIMEOUT_MS = 8_000;
/** Only a process stuck in the kernel outlives SIGKILL this long. */
const KILL_TIMEOUT_MS = 30_000;
const POLL_MS = 25;

/** A pid alone may be reused; with its start time it names one process for ever. */
export interface ProcessIdentity {
  readonly pid: number;
  readonly started: string;
}

function startedOnLinux(pid: number): string | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return undefined;
  }
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, threads, ticksSinceBoot] = [fields[0], Number(fields[17]), fields[19]];
  // A zombie holds no port or file any more, once its last other thread has gone.
  if ((state === 'Z' || state === 'X') && threads <= 1) return undefined;
  return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8)}.${ticksSinceBoot}`;
}

function startedElsewhere(pid: number): string | undefined {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state, ...time] = (stdout ?? '').trim().split(/[\s:]+/);
  return !state || state.startsWith('Z') ? undefined : time.join('.');
}

/** The identity of the process that has this pid now, if one runs. */
export function identify(pid: number): ProcessIdentity | undefined {
  const started = process.platform === 'linux' ? startedOnLinux(pid) : startedElsewhere(pid);
  return started === undefined ? undefined : { pid, started };
}

export const isAlive = ({ pid, started }: ProcessIdentity): boolean => identify(pid)?.started === started;

async function endsOn(identity: ProcessIdentity, signal: NodeJS.Signals, timeoutMs: number): Promise<boolean> {
  try {
    if (isAlive(identity)) process.kill(identity.pid, signal);
  } catch (error) {
    if (isAlive(identity)) throw new Error(`Cannot stop process ${identity.pid}: ${String(error)}`);
  }
  const deadline = performance.now() + timeoutMs;
  while (isAlive(identity) && performance.now() < deadline) await sleep(POLL_MS);
  return !isAlive(identity);
}

/** Ends a process that is not our child, by force if `signal` does not do it, and waits until it is gone. */
export async function endProcess(identity: ProcessIdentity, signal: NodeJS.Signals): Promise<void> {
  if (await endsOn(identity, signal, STOP_TIMEOUT_MS)) return;
  if (!(await endsOn(identity, 'SIGKILL', KILL_TIMEOUT_MS))) throw new Error(`Process ${identity.pid} does not end.`);
}
