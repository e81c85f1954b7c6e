import type { AgentOptions } from '../options.js';
import type { Driver, HeldRun, RunPlace, StartRequest, TaskRun } from './driver.js';
import type { RunHandle } from './handle.js';
import { ProcessRun } from './process-run.js';
import { rawExecDriver } from './raw-exec.js';

/** Finds a run again. It needs no driver, so a task is looked after even if its driver has since been turned off. */
export function adoptRun(handle: RunHandle, place: RunPlace): TaskRun {
  if (handle.driver === 'docker') throw new Error('this agent has no docker driver');
  return new ProcessRun(handle, place.files);
}

/** Undoes what `hold` set up for an allocation as a whole, once none of its tasks runs. It may be called again. */
export async function tearDownNetwork(_dataDirectory: string, _allocId: string): Promise<void> {}

/** The drivers that this node offers. */
export class Drivers {
  readonly bridge: boolean = false;

  private constructor(private readonly offered: ReadonlyMap<string, Driver>) {}

  static async detect(_nodeId: string, _dataDirectory: string, options: AgentOptions): Promise<Drivers> {
    return new Drivers(new Map(options.rawExec ? [['raw_exec', rawExecDriver]] : []));
  }

  get names(): string[] {
    return [...this.offered.keys()];
  }

  get attributes(): Record<string, string> {
    const each = [...this.offered].map(([name, driver]) => ({ [`driver.${name}`]: '1', ...driver.attributes }));
    return Object.fromEntries(each.flatMap((attributes) => Object.entries(attributes)));
  }

  includes(name: string): boolean {
    return this.offered.has(name);
  }

  /** Sets up the allocation's network if need be, and prepares a run. The task's directories must exist. */
  async hold(request: StartRequest): Promise<HeldRun> {
    const driver = this.offered.get(request.context.task.Driver);
    if (!driver) throw new Error(`this node has no ${request.context.task.Driver} driver`);
    return driver.hold(request, undefined);
  }

  /** Undoes what `hold` set up for an allocation as a whole, once none of its tasks runs. It may be called again. */
  async tearDown(_allocId: string): Promise<void> {}

  /** From now on, clears away whatever this node made for an allocation that is not among these. */
  watch(_liveAllocIds: () => readonly string[]): void {}

  async close(): Promise<void> {}
}
