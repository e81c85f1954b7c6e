import { sameJson } from '../jobspec/compare.js';
import { nameSome } from '../job/summary.js';
import type { Deciders } from '../state/decide.js';
import { drafted, rehearse, type Draft, type Inputs } from '../state/draft.js';
import { DONE, refuse, type Refusal, type Result } from '../state/result.js';
import type { State } from '../state/state.js';
import { beginCreate, reportCall, reportListing } from './calls.js';
import type { FleetCommand } from './commands.js';
import { grow } from './grow.js';
import { isTooOld } from './join.js';
import type { Declaration } from './model.js';
import { fleetOf, managedPools } from './pools.js';
import { shrink } from './shrink.js';
import { strandedJobs } from './stranded.js';

/** Closes the gap between the spec and the members, as far as the log alone can. */
function advanceFleet(draft: Draft): Result {
  for (const pool of managedPools(draft.state)) grow(draft, pool);
  shrink(draft);
  return DONE;
}

/** Whether the one who asks may know of the job with this key. */
export type Sees = (jobKey: string) => boolean;

export interface Consequences {
  /** The keys of the running jobs that would have nowhere to go. */
  readonly stranded: string[];
  /** Why it takes `force`; empty if it does not. */
  readonly objections: string[];
}

/** What applying the spec would do to running work. The draft is left as it was. */
export function consequencesOf(draft: Draft, declaration: Declaration, sees: Sees = () => true): Consequences {
  const { state, nowMs, newId } = draft;
  const givenUp = fleetOf(state)?.givenUp ?? [];
  const stranded = rehearse(state, { nowMs, newId }, (trial) => {
    trial.emit({ type: 'FleetApplied', declaration, givenUp: [] });
    return strandedJobs(trial);
  });
  const jobs = nameSome(stranded.filter((key) => !givenUp.includes(key)).map((key) => (sees(key) ? key : '(hidden)')));
  const tooOld = state.nodes
    .all()
    .filter((node) => node.status !== 'down' && isTooOld(node, declaration.minAgentVersion));
  const raised = declaration.minAgentVersion !== (fleetOf(state)?.minAgentVersion ?? null);
  const nodes = raised ? nameSome(tooOld.map(({ name }) => name)) : '';
  return {
    stranded: stranded.filter(sees),
    objections: [
      ...(jobs ? [`these running jobs would have nowhere to go: ${jobs}`] : []),
      ...(nodes
        ? [`these nodes are below MinAgentVersion, and would be refused when they next connect: ${nodes}`]
        : []),
    ],
  };
}

export function refuseUnforced(objections: readonly string[]): Refusal {
  return refuse('conflict', `${objections.join('; ')}. To apply it anyway, add ?force=true.`);
}

export const fleetDeciders: Deciders<FleetCommand> = {
  ApplyFleet(draft, { declaration, force }): Result {
    const { stranded: givenUp, objections } = consequencesOf(draft, declaration);
    if (objections.length > 0 && !force) return refuseUnforced(objections);
    const fleet = fleetOf(draft.state);
    if (!sameJson([fleet?.source, fleet?.pools, fleet?.givenUp], [declaration.source, declaration.pools, givenUp])) {
      draft.emit({ type: 'FleetApplied', declaration, givenUp });
    }
    return DONE;
  },

  AdvanceFleet: advanceFleet,
  BeginCreate: beginCreate,
  ReportCall: reportCall,
  ReportListing: reportListing,
};

/** The provisioner tries a command on its replica first, so that an idle fleet writes nothing. */
export function wouldChange(
  state: State,
  command: Extract<FleetCommand, { type: 'AdvanceFleet' | 'ReportListing' }>,
  inputs: Inputs,
): boolean {
  const act = (draft: Draft): Result =>
    command.type === 'AdvanceFleet' ? advanceFleet(draft) : reportListing(draft, command);
  return drafted(state, inputs, act).events.length > 0;
}
