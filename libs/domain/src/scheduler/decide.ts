import type { Deciders } from '../state/decide.js';
import { DONE, refuse, type Result } from '../state/result.js';
import type { SchedulerCommand } from './model.js';
import { schedulerOf } from './settings.js';

export const schedulerDeciders: Deciders<SchedulerCommand> = {
  ConfigureScheduler(draft, { settings, enforceIndex }): Result {
    const { modifyIndex } = schedulerOf(draft.state);
    if (enforceIndex !== null && enforceIndex !== modifyIndex) {
      return refuse('conflict', `the scheduler's configuration is at index ${modifyIndex}, not ${enforceIndex}`);
    }
    draft.emit({ type: 'SchedulerConfigured', settings });
    return DONE;
  },
};
