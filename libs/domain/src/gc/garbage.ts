import { diskSourceOf } from '../allocation/assignment.js';
import { hasEnded, type Allocation } from '../allocation/model.js';
import { isActive } from '../deployment/model.js';
import { operationOf } from '../drain/evolve.js';
import { isOpen } from '../evaluation/model.js';
import { groupsOf } from '../group/group.js';
import { lastIn, slotsOf } from '../group/slots.js';
import { awaitsStart, isFreshImport } from '../import/lookup.js';
import { currentVersion, jobOf, versionsOf } from '../job/lookup.js';
import { jobKey, versionKey, type Job } from '../job/model.js';
import { allocationsOfJob, jobStatus } from '../job/summary.js';
import { runsToCompletion } from '../jobspec/index.js';
import type { State } from '../state/state.js';
import type { Collectable } from './model.js';

/** As many as Nomad keeps. */
const KEPT_VERSIONS = 6;

/** The keys of a table's rows that were last of use at or before `cutoffMs`. */
type Finder = (state: State, cutoffMs: number) => string[];

const jobs: Finder = (state, cutoffMs) =>
  state.jobs
    .all()
    .filter((job) => {
      const { job: document, submitTimeMs } = currentVersion(state, job);
      // A service that has failed or was scaled to zero is still wanted.
      if (!(document.spec.Stop || runsToCompletion(document.spec.Type)) || submitTimeMs > cutoffMs) return false;
      if (versionsOf(state, job).some(({ tag }) => tag !== null) || awaitsStart(state, job)) return false;
      const idle = allocationsOfJob(state, job).every(({ modifyTimeMs }) => modifyTimeMs <= cutoffMs);
      return idle && jobStatus(state, job) === 'dead';
    })
    .map(jobKey);

/** A slot's last copy holds its attempts and says whether its work is done, so it stays. */
function remembered(state: State, job: Job): Allocation[] {
  return groupsOf(state, job).flatMap((group) =>
    slotsOf(group).flatMap((slot) => {
      const mayReturn = slot.wanted || runsToCompletion(group.job.Type);
      return (mayReturn && lastIn(slot)) || [];
    }),
  );
}

const allocations: Finder = (state, cutoffMs) => {
  const old = state.allocations.all().filter((alloc) => {
    const deployment = state.deployments.get(alloc.deploymentId);
    return hasEnded(alloc) && alloc.modifyTimeMs <= cutoffMs && !(deployment && isActive(deployment));
  });
  const owners = new Set(old.flatMap((alloc) => jobOf(state, alloc) ?? []));
  const kept = new Set([...owners].flatMap((job) => remembered(state, job)));
  // Its node deletes a collected copy's directory, which one that has yet to start may be about to take over.
  const pending = state.allocations.all().filter(({ status }) => status === 'pending');
  const sources = new Set(pending.map((alloc) => diskSourceOf(state, alloc)?.allocId));
  return old
    .filter((alloc) => !kept.has(alloc) && !sources.has(alloc.id) && !isFreshImport(alloc, cutoffMs))
    .map(({ id }) => id);
};

const evaluations: Finder = (state, cutoffMs) => {
  const used = new Set(state.allocations.all().flatMap(({ evalId, followupEvalId }) => [evalId, followupEvalId]));
  return state.evaluations
    .all()
    .filter((evaluation) => !isOpen(evaluation) && evaluation.modifyTimeMs <= cutoffMs && !used.has(evaluation.id))
    .map(({ id }) => id);
};

const deployments: Finder = (state, cutoffMs) => {
  const used = new Set([...state.allocations.all(), ...state.jobs.all()].map(({ deploymentId }) => deploymentId));
  return state.deployments
    .all()
    .filter((deployment) => !isActive(deployment) && deployment.modifyTimeMs <= cutoffMs && !used.has(deployment.id))
    .map(({ id }) => id);
};

const jobVersions: Finder = (state, cutoffMs) => {
  const used = new Set(state.allocations.all().map((alloc) => versionKey(alloc, alloc.jobVersion)));
  for (const deployment of state.deployments.all()) {
    used.add(versionKey(deployment, deployment.jobVersion));
    for (const { baseVersion } of deployment.groups)
      if (baseVersion !== null) used.add(versionKey(deployment, baseVersion));
  }
  for (const job of state.jobs.all()) {
    const versions = versionsOf(state, job);
    const kept = [
      ...versions.slice(0, KEPT_VERSIONS),
      ...versions.filter(({ stable }) => stable).slice(0, 1),
      ...versions.filter(({ tag }) => tag !== null),
    ];
    for (const version of kept) used.add(state.jobVersions.keyOf(version));
  }
  return state.jobVersions
    .all()
    .filter(({ submitTimeMs }) => submitTimeMs <= cutoffMs)
    .map(state.jobVersions.keyOf)
    .filter((key) => !used.has(key));
};

const nodes: Finder = (state, cutoffMs) =>
  state.nodesByCondition
    .get('down')
    .filter(({ id, drain }) => !drain && !state.allocationsByNode.has(id) && !operationOf(state, id))
    .filter((node) => node.statusSinceMs <= cutoffMs && !isFreshImport(node, cutoffMs))
    .map(({ id }) => id);

function finished(table: 'drainOperations' | 'rebalances'): Finder {
  return (state, cutoffMs) =>
    state[table]
      .all()
      .filter(
        ({ status, modifyTimeMs }) => (status === 'complete' || status === 'canceled') && modifyTimeMs <= cutoffMs,
      )
      .map(({ id }) => id);
}

/** A machine that turns up within this is known, and released. A later one is only reported. */
const MEMBER_TOMBSTONE_MS = 30 * 24 * 3_600_000;

const members: Finder = (state, cutoffMs) =>
  state.membersByPhase
    .get('released')
    .filter(({ modifyTimeMs }) => modifyTimeMs + MEMBER_TOMBSTONE_MS <= cutoffMs)
    .map(({ id }) => id);

/** In an order in which nothing goes before what refers to it. */
export const GARBAGE: readonly (readonly [Collectable, Finder])[] = [
  ['jobs', jobs],
  ['allocations', allocations],
  ['evaluations', evaluations],
  ['deployments', deployments],
  ['jobVersions', jobVersions],
  ['nodes', nodes],
  ['members', members],
  ['drainOperations', finished('drainOperations')],
  ['rebalances', finished('rebalances')],
];
