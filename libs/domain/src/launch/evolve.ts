import { jobKey, type JobName } from '../job/model.js';
import type { Evolvers } from '../state/evolve.js';
import type { Moment, State } from '../state/state.js';
import type { LaunchEvent } from './model.js';

function serveSchedule(state: State, name: JobName, at: Moment): void {
  const job = state.jobs.get(jobKey(name));
  if (job) state.jobs.put({ ...job, launchedThroughMs: at.timeMs, modifyIndex: at.index });
}

export const launchEvolvers: Evolvers<LaunchEvent> = {
  JobLaunched(state, event, at): void {
    if (event.cause === 'schedule') serveSchedule(state, event, at);
  },
  LaunchSkipped: serveSchedule,
};
