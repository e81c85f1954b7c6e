import { touchJob } from '../job/evolve.js';
import type { Evolvers } from '../state/evolve.js';
import { stamped } from '../state/stamps.js';
import type { EvaluationEvent } from './model.js';

export const evaluationEvolvers: Evolvers<EvaluationEvent> = {
  EvaluationRecorded(state, { evaluation }, at): void {
    const before = state.evaluations.get(evaluation.id);
    state.evaluations.put(stamped(evaluation, at, before));
    // The summary's queued count is read from the blocked evaluation.
    if (evaluation.status === 'blocked' || before?.status === 'blocked') touchJob(state, evaluation, at);
  },
};
