import { timeOfDayMs } from '#libs/clock';
import { allocationStatus, endingOf, isInService, isLasting, isMain, judgeHealth } from '#libs/domain';
import type { AllocationReport, HealthProgress } from '#libs/domain';
import type { AllocationRunner } from './allocation-runner.js';

interface Observation {
  readonly report: Omit<AllocationReport, 'seq'>;
  readonly health: HealthProgress | null;
}

/** Puts the services of the tasks that run on offer, and says how the allocation stands. */
export function observe(runner: AllocationRunner, before: HealthProgress | null): Observation {
  const { tasks, stopCause } = runner;
  const watch = runner.assignment.healthWatch;
  const offered = stopCause ? [] : tasks.filter((task) => task.isUp && !task.restarting && !task.mustEnd);
  const isRestarting = tasks.some((task) => task.restarting && isLasting(task.spec));
  const offersGroup = offered.some(({ spec }) => isMain(spec)) && !isRestarting;
  const services = runner.services.offer((task) => (task ? offered.some(({ name }) => name === task) : offersGroup));
  const passes = watch?.check !== 'checks' || runner.services.healthChecksPass;
  const serving = offersGroup && isInService(tasks, offered) && passes;

  const failed = endingOf(tasks) === 'task-failed';
  const health = !stopCause || failed ? judgeHealth(watch, before, { serving, failed, nowMs: timeOfDayMs() }) : before;
  const { round = 0, healthy = null } = health ?? {};
  const verdict = healthy === null ? null : { round, healthy };
  const states = tasks.map((task) => task.state);
  const report = { allocId: runner.id, ...allocationStatus(tasks), serving, health: verdict, tasks: states, services };
  return { report, health };
}
