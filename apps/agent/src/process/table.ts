// What the operating system says of its processes: from /proc on Linux, and from `ps` elsewhere.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf } from '#libs/errors';

/** Tasks that stop together share one listing, at the price of this wait. */
const SHARING_WINDOW_MS = 5;
/** Room for about 200,000 lines of `ps`. */
const MAX_PS_OUTPUT_BYTES = 16 * 1024 * 1024;

/** A pid may be used again; with its boot and start time it names one process for ever. */
export interface ProcessIdentity {
  readonly pid: number;
  readonly boot: string;
  /** Comparable within one boot, in the system's own unit. */
  readonly started: number;
}

export interface ProcessInfo extends ProcessIdentity {
  readonly parent: number;
  readonly group: number;
  /** `ps` does not tell sessions apart, so there the group stands in. */
  readonly session: number;
}

/** Zombies are left out: they hold no port or file. */
export interface ProcessTable {
  list(): Promise<readonly ProcessInfo[]>;
  find(pid: number): Promise<ProcessInfo | undefined>;
}

export function isSameProcess(a: ProcessIdentity, b: ProcessIdentity | undefined): boolean {
  return a.pid === b?.pid && a.started === b.started && a.boot === b.boot;
}

/** Callers share a listing only if it begins after they asked. */
function shared(read: () => Promise<ProcessInfo[]> | ProcessInfo[]): ProcessTable['list'] {
  let next: Promise<ProcessInfo[]> | undefined;
  return () =>
    (next ??= sleep(SHARING_WINDOW_MS).then(() => {
      next = undefined;
      return read();
    }));
}

function readStat(pid: number, boot: string): ProcessInfo | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  } catch (error) {
    // Any other error, such as a lack of descriptors, must not pass for the end of a process.
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(codeOf(error))) return undefined;
    throw error;
  }
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const field = (index: number): number => Number(fields[index]);
  const threads = field(17);
  if (fields.length < 20 || (/[ZX]/.test(fields[0] ?? '') && threads <= 1)) return undefined;
  return { pid, boot, started: field(19), parent: field(1), group: field(2), session: field(3) };
}

export function procTable(): ProcessTable {
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
  const pids = (): number[] => readdirSync('/proc').map(Number).filter(Number.isInteger);
  return {
    list: shared(() => pids().flatMap((pid) => readStat(pid, boot) ?? [])),
    find: async (pid) => readStat(pid, boot),
  };
}

async function runPs(): Promise<ProcessInfo[]> {
  const columns = ['pid', 'ppid', 'pgid', 'state', 'lstart'].flatMap((column) => ['-o', `${column}=`]);
  const options = { env: { PATH: '/usr/bin:/bin', LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: MAX_PS_OUTPUT_BYTES };
  const { stdout } = await promisify(execFile)('ps', ['-A', ...columns], options);
  return stdout.split('\n').flatMap((line) => {
    const [pid, parent, pgid, state, ...time] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    const [started, group] = [Date.parse(`${time.join(' ')} UTC`), Number(pgid)];
    return { pid: Number(pid), boot: '', started, parent: Number(parent), group, session: group };
  });
}

export function psTable(): ProcessTable {
  const list = shared(runPs);
  return { list, find: async (pid) => (await list()).find((info) => info.pid === pid) };
}

let systemTable: ProcessTable | undefined;

/** One for all callers, so that they share its listings. */
export function systemProcessTable(): ProcessTable {
  return (systemTable ??= process.platform === 'linux' ? procTable() : psTable());
}
