import { timeOfDayMs } from '#libs/clock';
import { callsForRestart, isLasting } from '#libs/domain';
import type { CheckHost } from '../checks/check-set.js';
import type { AllocationRunner } from './allocation-runner.js';
import { toldToRestart } from './task-record.js';

/** An allocation as its checks see it. */
export function checkHostOf(runner: AllocationRunner): CheckHost {
  return {
    async runScript({ task: name, command }, abort) {
      const task = runner.tasks.find((each) => each.name === name);
      if (!task) throw new Error(`the group has no task ${name}`);
      return task.runScript(command, abort);
    },
    onTurn: () => runner.refresh(),
    onUnhealthy(check, progress, checkedSinceMs) {
      const named = check.restart?.task;
      const due = runner.tasks.filter((task) => {
        if (!task.isUp || task.restarting || task.mustEnd || !(named ? task.name === named : isLasting(task.spec)))
          return false;
        const startedAtMs = Math.max(checkedSinceMs, task.state.startedAtMs ?? 0);
        return callsForRestart(check, progress, { startedAtMs, nowMs: timeOfDayMs() });
      });
      const message = `healthcheck: check ${JSON.stringify(check.name)} unhealthy`;
      for (const task of due) task.record = toldToRestart(task.record, message, true);
      if (due.length > 0) runner.refresh();
    },
  };
}
