import type { Allocation } from '../allocation/model.js';
import { forgetStore } from '../format/evolve.js';
import { removeJob } from '../job/evolve.js';
import { jobOf } from '../job/lookup.js';
import type { Evolvers } from '../state/evolve.js';
import type { State } from '../state/state.js';
import type { GcEvent } from './model.js';

function keepInSummary(state: State, alloc: Allocation | undefined): void {
  const job = alloc && jobOf(state, alloc);
  if (!alloc || !job) return;
  const { group, status } = alloc;
  if (status !== 'complete' && status !== 'failed' && status !== 'lost') return;
  const before = job.collected.find((entry) => entry.group === group);
  const counts = before ?? { group, complete: 0, failed: 0, lost: 0 };
  const others = job.collected.filter((entry) => entry !== before);
  state.jobs.put({ ...job, collected: [...others, { ...counts, [status]: counts[status] + 1 }] });
}

export const gcEvolvers: Evolvers<GcEvent> = {
  GarbageCollected(state, { table, keys }, at): void {
    for (const key of keys) {
      if (table === 'allocations') keepInSummary(state, state.allocations.get(key));
      if (table === 'nodes') forgetStore(state, key);
      if (table === 'jobs') removeJob(state, key, at);
      else state[table].remove(key);
    }
  },
};
