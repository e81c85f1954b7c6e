import { nodeVariables, nsToMs, taskEnvironment } from '#libs/domain';
import { MAX_TIMER_MS } from '../alarm.js';
import type { TemplateHost } from '../templates/index.js';
import { condemned, toldToRestart } from './task-record.js';
import type { TaskRunner } from './task-runner.js';
import { NOT_YET, NOW } from './wakeup.js';

/** A task as its templates see it. */
export function templateHostOf(task: TaskRunner): TemplateHost {
  const { host } = task;
  // A run that is about to start has the old environment, so it must hear of a change too.
  const isRunning = async (): Promise<boolean> => {
    const launched = host.wakeup.until(() => (task.isLaunching || task.record.run?.phase === 'held' ? NOT_YET : NOW));
    return launched.then(
      () => task.isUp && !task.mustEnd,
      () => false,
    );
  };
  return {
    get task() {
      return task.spec;
    },
    directory: host.store.directory,
    get rendered() {
      return task.record.rendered;
    },
    remember: (rendered) => task.update({ ...task.record, rendered }),
    logger: host.logger,
    variables() {
      const context = { ...host.context, task: task.spec };
      return new Map([...nodeVariables(context), ...taskEnvironment(context)]);
    },
    ask: (question, abort) => host.ask(question, abort),
    note: (message) => task.note({ type: 'Template', message }),
    async restart(reason) {
      if (!(await isRunning())) return;
      task.hasFreshTemplates = true;
      task.update(toldToRestart(task.record, reason));
      await host.stored();
    },
    async signal(signal, reason) {
      if (await isRunning()) await task.signal(signal, reason);
    },
    async runScript({ Command, Args, Timeout }) {
      if (!(await isRunning())) return 0;
      const timeout = AbortSignal.timeout(Math.min(nsToMs(Timeout), MAX_TIMER_MS));
      return (await task.runScript([Command, ...Args], timeout)).status;
    },
    fail: (message) => task.update(condemned(task.record, message)),
  };
}
