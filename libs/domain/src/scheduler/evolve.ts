import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import { DEFAULT_SCHEDULER, type SchedulerEvent } from './model.js';

export const schedulerEvolvers: Evolvers<SchedulerEvent> = {
  SchedulerConfigured(state, { settings }, at): void {
    state.scheduler.put({ ...settings, ...indexesAt(at, DEFAULT_SCHEDULER) });
  },
};
