import type { DomainEvent } from '#libs/domain';
import type { Step } from './facts.js';

/** Situations in which two things meet. A run that never reaches one proves nothing about it. */
export const OVERLAPS: Readonly<Record<string, (step: Step) => boolean>> = {
  'a drain moved a canary': ({ before, after }) => after.canary && !before?.migration && after.migration !== null,
  'a drain moved a copy during a deployment': ({ state, before, after }) =>
    !before?.migration &&
    after.migration !== null &&
    state.deployments.all().some((each) => each.jobId === after.jobId && !each.outcome),
  'a surge ended with its replacement healthy': ({ before, after }) =>
    Boolean(before?.migration?.surge && before.serving && !before.stop && after.stop?.reason === 'migrating'),
  'a deadline overrode a surge': ({ before, after }) => Boolean(before?.migration?.surge && after.migration?.forced),
  'a drain was cancelled during a surge': ({ before, after }) => Boolean(before?.migration?.surge && !after.migration),
  'a rebalance moved a copy': ({ before, after }) => !before?.migration && after.migration?.cause === 'rebalance',
  'a replacement waited for an exit': ({ before, after }) => !before && after.waitsFor.length > 0,
  'a replacement took over the room of the copy before it': ({ before, after }) => !before && after.inherits.length > 0,
  'a decommission moved a copy': ({ state, before, after }) =>
    !before?.migration &&
    after.migration !== null &&
    state.members.get(state.nodes.get(after.nodeId)?.memberId ?? null)?.phase === 'draining',
  'a copy was preempted': ({ before, after }) => !before && after.preempts.length > 0,
  'a canary was promoted': ({ before, after }) => Boolean(before?.canary && !after.canary),
  'a copy was replaced at an older version': ({ state, before, after }) =>
    !before && after.jobVersion !== state.jobs.get(`${after.namespace}/${after.jobId}`)?.version,
  'a failed copy was rescheduled': ({ before, after }) => !before?.stop && after.stop?.reason === 'rescheduled',
  'a reconnect left two copies': ({ before, after }) => !before?.stop && after.stop?.reason === 'reconnected',
  'a drain cut batch work short': ({ before, after }) => !before?.stop && after.stop?.reason === 'interrupted',
  'a job came back while its purged copies ran': ({ before, after, state }) =>
    !before &&
    state.allocationsByJob
      .get(`${after.namespace}/${after.jobId}`)
      .some((other) => other.jobCreateIndex !== after.jobCreateIndex && other.status === 'running'),
  'a new writer moved a copy': ({ commit, before, after }) =>
    commit.epoch > 1 && !before?.migration && after.migration !== null,
};

/** Situations that one event shows. */
export const EVENT_SITUATIONS: Readonly<Partial<Record<DomainEvent['type'], string>>> = {
  LaunchSkipped: 'a launch was skipped for an overlap',
  NodeAwaitsPool: 'a node waited for its pool to replicate',
  DeletionDeferred: 'a deletion reached a region that had begun to use the thing',
  MemberAbandoned: 'a member never registered',
  MemberRecalled: 'a pool came back while a member drained',
  MemberReappeared: 'a released member turned up late',
  ManagedPoolRetired: 'a managed pool retired',
};
