import { refuseCall, type Call, type CallOf, type Outcome } from '#libs/client';
import type { AllocationRunner } from '../allocation/allocation-runner.js';
import type { Allocations } from '../allocation/allocations.js';
import { STILL_IN_USE } from '../disk/inherit.js';
import { readDisk } from '../disk/read-disk.js';
import { ExecSessions } from './exec-sessions.js';
import { answerFileCall } from './files.js';
import type { NodeMeta } from './node-meta.js';
import { readTaskLog, restartTasks, signalTasks } from './task-calls.js';
import { UsageMeters } from './usage.js';

const NOT_HERE = refuseCall('not-found', 'alloc not found on its node: it has yet to start there, or was removed');

/** Does what users ask of this node and its allocations. */
export class Calls {
  private readonly execs = new ExecSessions();
  private readonly meters: UsageMeters;

  constructor(
    private readonly allocations: Allocations,
    private readonly meta: NodeMeta,
    dataDirectory: string,
  ) {
    this.meters = new UsageMeters(dataDirectory);
  }

  async answer(allocId: string, call: Call): Promise<Outcome> {
    const { allocations } = this;
    if (call.method === 'meta') return this.meta.change(call.changes);
    if (call.method === 'hostUsage') {
      return this.meters.ofHost(allocations.liveIds().flatMap((id) => allocations.get(id)?.tasks ?? []));
    }
    const runner = allocations.get(allocId);
    if (!runner) return NOT_HERE;
    const { directory } = runner.store;
    const tasks = runner.tasks.map((task) => task.name);
    switch (call.method) {
      case 'checks':
        return { kind: 'checks', checks: runner.services.statuses() };
      case 'taskUsage':
        return this.meters.ofTasks(runner.tasks);
      case 'readDisk':
        return runner.hasEnded ? readDisk(directory, tasks, call.from) : STILL_IN_USE;
      case 'statFile':
      case 'listFiles':
      case 'readFile':
        return answerFileCall({ directory, tasks }, call);
      case 'readExec':
      case 'writeExec':
      case 'endExec':
        return this.execs.answer(call);
      default:
        return this.answerForTasks(runner, call);
    }
  }

  private async answerForTasks(
    runner: AllocationRunner,
    call: CallOf<'readLog' | 'restart' | 'signal' | 'startExec'>,
  ): Promise<Outcome> {
    const tasks = runner.tasks.filter((task) => call.task === null || task.name === call.task);
    const [first] = tasks;
    if (!first) return refuseCall('not-found', `task ${JSON.stringify(call.task)} not found`);
    switch (call.method) {
      case 'readLog':
        return readTaskLog(first, call);
      case 'restart':
        return restartTasks(runner, tasks, call.allTasks ?? false);
      case 'signal':
        return signalTasks(tasks, call.signal);
      case 'startExec':
        return this.execs.start(first, call);
    }
  }
}
