import { nodeVariables, nsToMs, taskEnvironment } from '#libs/domain';
import { MAX_TIMER_MS } from '../alarm.js';
import type { TemplateHost } from '../templates/index.js';
import { condemned, toldToRestart } from './task-record.js';
import type { TaskRunner } from './task-runner.js';

/** A task as its templates see it. */
export function templateHostOf(task: TaskRunner): TemplateHost {
  const { host } = task;
  const isRunning = (): boolean => task.isUp && !task.mustEnd;
  return {
    get task() {
      return task.spec;
    },
    directory: host.store.directory,
    recordPath: host.store.templatesPath(task.name),
    logger: host.logger,
    variables() {
      const context = { ...host.context, task: task.spec };
      return new Map([...nodeVariables(context), ...taskEnvironment(context)]);
    },
    ask: (question, abort) => host.ask(question, abort),
    note: (message) => task.note({ type: 'Template', message }),
    async restart(reason) {
      // A run that is about to start has the old environment too.
      if (task.mustEnd || !task.record.run || task.record.run.phase === 'exited') return;
      task.hasFreshTemplates = true;
      task.update(toldToRestart(task.record, reason));
      await host.stored();
    },
    async signal(signal, reason) {
      if (isRunning()) await task.signal(signal, reason);
    },
    async runScript({ Command, Args, Timeout }) {
      if (!isRunning()) return 0;
      const timeout = AbortSignal.timeout(Math.min(nsToMs(Timeout), MAX_TIMER_MS));
      return (await task.runScript([Command, ...Args], timeout)).status;
    },
    fail: (message) => task.update(condemned(task.record, message)),
  };
}
