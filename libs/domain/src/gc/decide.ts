import { collectExpiredTokens } from '../acl/decide.js';
import { finishDeferredDeletions } from '../region/decide.js';
import type { Deciders } from '../state/decide.js';
import { drafted, type Decision, type Draft, type Inputs } from '../state/draft.js';
import type { Answer } from '../state/result.js';
import type { State } from '../state/state.js';
import { GARBAGE } from './garbage.js';
import type { GcCommand } from './model.js';

/** Keeps one event small beside a commit's target size. */
const KEYS_PER_EVENT = 500;

function collect(draft: Draft, minAgeMs: number): Answer {
  for (const [table, find] of GARBAGE) {
    const keys = find(draft.state, draft.nowMs - minAgeMs).sort();
    for (let from = 0; from < keys.length; from += KEYS_PER_EVENT) {
      if (draft.full) return { ok: true, more: true };
      draft.emit({ type: 'GarbageCollected', table, keys: keys.slice(from, from + KEYS_PER_EVENT) });
    }
  }
  finishDeferredDeletions(draft);
  collectExpiredTokens(draft, draft.nowMs - minAgeMs);
  return { ok: true, more: draft.full };
}

/** Drops from memory what finished at least `minAgeMs` ago. The log and the projections keep it. */
export function collectGarbage(state: State, minAgeMs: number, inputs: Inputs): Decision {
  return drafted(state, inputs, (draft) => collect(draft, minAgeMs));
}

export const gcDeciders: Deciders<GcCommand> = {
  CollectGarbage: (draft) => collect(draft, 0),
};
