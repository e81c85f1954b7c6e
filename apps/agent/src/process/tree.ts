import { readFileSync, readlinkSync } from 'node:fs';
import type { RunFiles } from './run-files.js';
import { isSameProcess, type ProcessIdentity, type ProcessInfo, type ProcessTable } from './table.js';

/** In the environment of every process of one run, so that it is found even after it has left its parent and session. */
export const RUN_ID_VARIABLE = 'NOMAD_RUN_ID';
/** An empty session's id can come to name a stranger's, though not before the system has run through its pids. */
const SESSION_MEMORY_MS = 5000;

export interface Run {
  readonly id: string;
  /** Leads the task's session and process group. */
  readonly wrapper: ProcessIdentity;
}

export interface Members {
  /** The task and all that it started. */
  readonly workers: readonly ProcessInfo[];
  /** The wrapper and the log pumps, which end by themselves after the workers. */
  readonly helpers: readonly ProcessInfo[];
}

/** Empty where there is no /proc, and for another user's process. */
function peek(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** Each process is read once per listing, however many trees look at it. */
const tracesByProcess = new WeakMap<ProcessInfo, ReadonlySet<string>>();

/** The run id that a process carries, and where its output goes. */
function tracesOf(info: ProcessInfo): ReadonlySet<string> {
  let traces = tracesByProcess.get(info);
  if (!traces) {
    const variables = peek(() => readFileSync(`/proc/${info.pid}/environ`, 'latin1')).split('\0');
    const outputs = [1, 2].map((fd) => peek(() => readlinkSync(`/proc/${info.pid}/fd/${fd}`)));
    traces = new Set([...variables.filter((entry) => entry.startsWith(RUN_ID_VARIABLE)), ...outputs]);
    tracesByProcess.set(info, traces);
  }
  return traces;
}

/** Grows `seeds` by every candidate that `follows` one of the pids found so far. */
function closure(
  seeds: readonly ProcessInfo[],
  candidates: readonly ProcessInfo[],
  follows: (info: ProcessInfo, pids: ReadonlySet<number>) => boolean,
): ProcessInfo[] {
  const pids = new Set(seeds.map((info) => info.pid));
  for (let size = 0; size < pids.size;) {
    size = pids.size;
    for (const info of candidates) if (follows(info, pids)) pids.add(info.pid);
  }
  return candidates.filter((info) => pids.has(info.pid));
}

/** Finds the processes of one run: by descent, by session, by its id in their environment, or by its log pipes. */
export class ProcessTree {
  private known = new Map<number, ProcessInfo>();
  private sessionSeenAtMs = -Infinity;

  constructor(
    private readonly run: Run,
    private readonly files: RunFiles,
    private readonly table: ProcessTable,
  ) {}

  /** The wrapper was alive a moment ago. */
  noteSession(): void {
    this.sessionSeenAtMs = performance.now();
  }

  async members(): Promise<Members> {
    const { wrapper } = this.run;
    const listed = await this.table.list();
    const candidates = listed.filter((info) => info.boot === wrapper.boot && info.started >= wrapper.started);
    const marks = [`${RUN_ID_VARIABLE}=${this.run.id}`, ...this.files.pipes];
    const certain = candidates.filter(
      (info) =>
        isSameProcess(info, wrapper) ||
        isSameProcess(info, this.known.get(info.pid)) ||
        marks.some((mark) => tracesOf(info).has(mark)),
    );
    if (certain.some((info) => info.session === wrapper.pid)) this.noteSession();
    const session = performance.now() - this.sessionSeenAtMs < SESSION_MEMORY_MS ? wrapper.pid : undefined;
    const seeds = [...certain, ...candidates.filter((info) => info.session === session)];
    const all = closure(seeds, candidates, (info, pids) => pids.has(info.parent) || pids.has(info.session));
    this.known = new Map(all.map((info) => [info.pid, info]));

    const pumpPids = this.files.started()?.pumpPids ?? [];
    const pumps = all.filter((info) => pumpPids.includes(info.pid) && info.session === wrapper.pid);
    const helpers = new Set([
      ...all.filter((info) => isSameProcess(info, wrapper)),
      ...closure(pumps, all, (info, pids) => pids.has(info.parent)),
    ]);
    return { workers: all.filter((info) => !helpers.has(info)), helpers: [...helpers] };
  }
}
