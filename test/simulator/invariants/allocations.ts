// What must hold at each change to an allocation, also in the middle of a commit.
import type { Allocation } from '#libs/domain';
import { ensure } from '../surroundings.js';
import {
  available,
  besideTheRest,
  deploymentOf,
  ended,
  groupMates,
  live,
  nameOf,
  open,
  present,
  releaseOf,
  sameJob,
  slotOf,
  specAt,
  suits,
  surges,
  wantedOf,
  wantedSlots,
  wantsDistinctHosts,
  writesTheVolume,
  type Step,
} from './facts.js';

function keepsToTheBudget({ state, commit, before, after, everything }: Step): void {
  if (!before || !available(before) || before.health?.healthy === false || besideTheRest(before)) return;
  const stoppedFor = before.stop ? undefined : after.stop?.reason;
  const marked = after.migration !== before.migration && after.migration?.surge === false;
  const wanted = wantedOf(state, after);
  const chosen = marked || stoppedFor === 'updating' || stoppedFor === 'migrating' || stoppedFor === 'reconnected';
  if (!chosen || !wanted || after.migration?.forced) return;
  const slots = wantedSlots(state, wanted);
  const covered = new Set(groupMates(everything.values(), after).filter(available).map(slotOf));
  if (!slots.includes(slotOf(after)) || covered.has(slotOf(after))) return;
  ensure(!surges(wanted), 1, () => `${nameOf(after)} has surge, and went before its replacement was healthy`);
  const limit = (after.migration ? wanted.group.Migrate : wanted.group.Update)?.MaxParallel || Infinity;
  // A node on which a system job has no history has not lost a copy.
  const known = new Set(
    groupMates(state.allocations.all(), after)
      .filter(({ createIndex }) => createIndex < commit.index)
      .map(slotOf),
  );
  const missing = slots.filter((slot) => !covered.has(slot) && (after.jobType !== 'system' || known.has(slot))).length;
  ensure(missing <= limit, 1, () => `taking ${nameOf(after)} left ${missing} unavailable; max_parallel is ${limit}`);
}

function fillsItsSlotOnce({ state, before, after, everything }: Step): void {
  const wanted = wantedOf(state, after);
  if (before || !wanted) return;
  const others = groupMates(everything.values(), after).filter(
    (other) => other !== after && slotOf(other) === slotOf(after),
  );
  const [serving, third] = others.filter(present);
  const retried = everything.get(after.previousId ?? '')?.status === 'failed';
  const declared = !serving || serving.migration?.surge || surges(wanted) || retried;
  ensure(declared && !third, 2, () => `${nameOf(after)} was placed in a slot that is filled`);
  const outOfReach = others.some((other) => other.status === 'unknown' && !after.waitsFor.includes(other.id));
  ensure(
    !outOfReach || wanted.group.Disconnect?.Replace !== false,
    2,
    () => `${nameOf(after)} ignores replace = false`,
  );
  for (const other of others.filter((each) => each.stop && !ended(each) && each.status !== 'unknown')) {
    ensure(after.waitsFor.includes(other.id), 2, () => `${nameOf(after)} does not wait for ${other.id} to exit`);
  }
}

function waitsToTheEnd({ before, after, everything }: Step): void {
  for (const id of ended(after) ? [] : (before?.waitsFor ?? [])) {
    const other = everything.get(id);
    ensure(after.waitsFor.includes(id) || (other && ended(other)), 2, () => `${nameOf(after)} starts while ${id} runs`);
  }
}

function fitsItsNode({ state, before, after, everything }: Step): void {
  // Room is needed from the moment at which the node hears of it.
  const started = (alloc: Allocation): boolean => !ended(alloc) && alloc.waitsFor.length === 0;
  if (!started(after) || (before && started(before))) return;
  const node = state.nodes.get(after.nodeId);
  const holders = [...everything.values()].filter(started);
  const usedMiB = holders.reduce(
    (sum, other) => sum + (other.nodeId === after.nodeId ? other.resources.memoryMiB : 0),
    0,
  );
  // Purged in this very commit.
  if (!node) return;
  ensure(usedMiB <= node.resources.memoryMiB, 2, () => `${nameOf(after)} overfills its node`);
  const writers = holders.filter((other) => other.nodeId === node.id && writesTheVolume(state, other));
  ensure(writers.length <= 1, 2, () => `${writers.map(nameOf).join(' and ')} share a single-writer volume`);
  for (const port of after.ports) {
    const rivals = holders.filter((other) => other !== after && other.ports.some(({ value }) => value === port.value));
    const clash = rivals.some(({ nodeId }) =>
      port.static ? nodeId === node.id : state.nodes.get(nodeId)?.hostId === node.hostId,
    );
    ensure(!clash, 2, () => `${nameOf(after)} got port ${port.value}, which is taken`);
  }
}

function landsWhereItBelongs({ state, before, after, everything }: Step): void {
  if (before?.jobVersion === after.jobVersion) return;
  const node = state.nodes.get(after.nodeId);
  const spec = specAt(state, after, after.jobVersion);
  ensure(
    spec && suits(node, spec) && (before || open(node)),
    4,
    () => `${nameOf(after)} is on a node that does not suit it`,
  );
  if (before) {
    const sameTasks = releaseOf(specAt(state, before, before.jobVersion)) === releaseOf(spec);
    return ensure(sameTasks, 4, () => `${nameOf(after)} took new tasks without a restart`);
  }
  const neighbours = groupMates(everything.values(), after).filter(
    (other) => other !== after && other.nodeId === after.nodeId,
  );
  ensure(!wantsDistinctHosts(spec) || !neighbours.some(live), 4, () => `${nameOf(after)} breaks distinct_hosts`);
}

function waitsForPromotion({ state, before, after, everything }: Step): void {
  const goal = before
    ? undefined
    : deploymentOf(state, after, after.jobVersion)?.groups.find(({ group }) => group === after.group);
  if (!goal || goal.desiredCanaries === 0 || goal.promoted) return;
  if (after.canary) {
    const canaries = groupMates(everything.values(), after).filter(
      (other) => other.canary && other.deploymentId === after.deploymentId,
    );
    const counted = canaries.filter(
      (other) => present(other) && (other.jobType === 'service' || open(state.nodes.get(other.nodeId))),
    );
    return ensure(
      new Set(counted.map(slotOf)).size <= goal.desiredCanaries,
      4,
      () => `${nameOf(after)} is a canary too many`,
    );
  }
  // Its slot was updated in place, or this is an older version that was once promoted in another group.
  const continues = everything.get(after.previousId ?? '')?.jobVersion === after.jobVersion;
  const current = wantedOf(state, after)?.version === after.jobVersion;
  ensure(continues || !current, 4, () => `${nameOf(after)} runs the new version before its canaries are promoted`);
}

function restartsOnlyIfNeeded({ state, before, after }: Step): void {
  const wanted = wantedOf(state, after);
  if (!before || !live(before) || after.stop?.reason !== 'updating' || !wanted || wantsDistinctHosts(wanted)) return;
  const changed = releaseOf(specAt(state, after, after.jobVersion)) !== releaseOf(wanted);
  ensure(
    changed || !suits(state.nodes.get(after.nodeId), wanted),
    4,
    () => `${nameOf(after)} was restarted needlessly`,
  );
}

function systemJobsLeaveLast({ before, after, everything }: Step): void {
  if (after.jobType !== 'system' || before?.migration || !after.migration || after.migration.forced) return;
  const early = [...everything.values()].some(
    (other) => other.nodeId === after.nodeId && other.jobType !== 'system' && !ended(other),
  );
  ensure(!early, 6, () => `${nameOf(after)} leaves before the other allocations have exited`);
}

function forcedOnlyWhenDue({ state, commit, before, after }: Step): void {
  if (!after.migration?.forced || before?.migration?.forced) return;
  const forceAtMs = state.nodes.get(after.nodeId)?.drain?.forceAtMs ?? Infinity;
  const givenUp = state.fleet.all().some((fleet) => fleet.givenUp.includes(`${after.namespace}/${after.jobId}`));
  ensure(forceAtMs <= commit.time || givenUp, 7, () => `${nameOf(after)} was forced before the drain's deadline`);
}

function retriesByThePolicy({ state, commit, before, after, everything }: Step): void {
  const previous = before ? undefined : everything.get(after.previousId ?? '');
  if (!previous) return;
  const rerun =
    after.jobType.endsWith('batch') &&
    previous.status === 'complete' &&
    previous.reportSeq > 0 &&
    previous.stop?.index === commit.index;
  const sameTasks =
    releaseOf(specAt(state, after, previous.jobVersion)) === releaseOf(specAt(state, after, after.jobVersion));
  ensure(!(rerun && sameTasks), 7, () => `${nameOf(after)} repeats finished work`);
  if (previous.jobVersion !== after.jobVersion) return;
  ensure(previous.stop?.reason !== 'interrupted', 7, () => `${nameOf(after)} repeats work that a drain cut short`);
  if (previous.stop?.reason !== 'rescheduled') return;
  const policy = specAt(state, after, after.jobVersion)?.group.ReschedulePolicy;
  const waitedMs = commit.time - (previous.endedAtMs ?? 0);
  ensure(policy && waitedMs >= policy.Delay / 1e6, 7, () => `${nameOf(after)} was rescheduled too soon`);
  let attempts = 0;
  for (
    let link = previous as typeof previous | undefined;
    link?.jobVersion === after.jobVersion;
    link = everything.get(link.previousId ?? '')
  ) {
    if (link.stop?.reason === 'rescheduled') attempts += 1;
    if (link.healthRound > 0 || link.reschedules.length === 0) break;
  }
  ensure(policy.Unlimited || attempts <= policy.Attempts, 7, () => `${nameOf(after)} is attempt ${attempts}`);
}

function evictsOnlyItsLessers({ state, before, after, everything }: Step): void {
  const priorityOf = (alloc: Allocation): number => specAt(state, alloc, alloc.jobVersion)?.job.Priority ?? NaN;
  for (const victim of before ? [] : after.preempts.map((id) => everything.get(id))) {
    const rightful = victim?.nodeId === after.nodeId && priorityOf(victim) + 10 <= priorityOf(after);
    ensure(rightful, 1, () => `${nameOf(after)} evicted ${victim?.id} with no right to`);
    ensure(after.waitsFor.includes(victim.id), 2, () => `${nameOf(after)} does not wait for its victim to exit`);
  }
}

function neverGoesBack({ before, after }: Step): void {
  if (!before) return;
  const revived = (ended(before) && after.status !== before.status) || (before.stop && !after.stop);
  const stale =
    after.reportSeq < before.reportSeq || after.jobVersion < before.jobVersion || (after.canary && !before.canary);
  ensure(!revived && !stale, 8, () => `${nameOf(after)} went backwards`);
}

function followsItsOwnKind({ state, commit, before, after, everything }: Step): void {
  const previous = everything.get(after.previousId ?? '');
  const related =
    !previous || (sameJob(previous, after) && previous.group === after.group && previous.slot === after.slot);
  ensure(related, 9, () => `${nameOf(after)} follows an allocation of another slot or job`);
  ensure(before || wantedOf(state, after), 9, () => `${nameOf(after)} was placed for no job`);
  for (const event of commit.events) {
    if (event.type !== 'JobVersionAdded' || event.reason === 'auto-revert' || after.preemptedBy !== null) continue;
    // A victim is stopped before the placement that names it.
    if (after.stop?.reason === 'preempted' || before?.waitsFor.length) continue;
    const { Namespace, ID } = event.job.spec;
    ensure(
      Namespace === after.namespace && ID === after.jobId,
      9,
      () => `a write to ${Namespace}/${ID} changed ${nameOf(after)}`,
    );
  }
}

export const ALLOCATION_INVARIANTS: readonly ((step: Step) => void)[] = [
  keepsToTheBudget,
  fillsItsSlotOnce,
  waitsToTheEnd,
  fitsItsNode,
  landsWhereItBelongs,
  waitsForPromotion,
  restartsOnlyIfNeeded,
  systemJobsLeaveLast,
  forcedOnlyWhenDue,
  retriesByThePolicy,
  evictsOnlyItsLessers,
  neverGoesBack,
  followsItsOwnKind,
];
