import { addVersion, keyOfSpec, refusalOf } from '../job/admit.js';
import type { JobSpec } from '../jobspec/index.js';
import type { Draft } from '../state/draft.js';
import type { EventOf } from '../state/events.js';
import type { Refusal } from '../state/result.js';
import type { State } from '../state/state.js';

export function unixSeconds(timeMs: number): number {
  return Math.floor(timeMs / 1000);
}

/** The job that a schedule launches at that time. Two launches in one second take the next free name. */
export function scheduledChild(state: State, parent: JobSpec, timeMs: number): JobSpec {
  for (let second = unixSeconds(timeMs); ; second++) {
    const ID = `${parent.ID}/periodic-${second}`;
    const child = { ...parent, ID, Name: ID, ParentID: parent.ID, Periodic: null };
    if (!state.jobs.get(keyOfSpec(child))) return child;
  }
}

/** Registers the child. Its first pass is the caller's to make. */
export function launch(draft: Draft, child: JobSpec, cause: EventOf<'JobLaunched'>['cause']): Refusal | null {
  const refusal = refusalOf(draft.state, child, null, 'launch');
  if (refusal) return refusal;
  draft.emit({ type: 'JobLaunched', namespace: child.Namespace, jobId: child.ParentID, childId: child.ID, cause });
  return addVersion(draft, child, null, 'launch');
}
