// What must hold once faults have ceased and nothing moves.
import { isDeepStrictEqual } from 'node:util';
import {
  allJobKeys,
  drainProgress,
  proposeDrainSteps,
  rebalanceProgress,
  reconcile,
  ROUTINE,
  TABLE_NAMES,
  type Allocation,
  type State,
} from '#libs/domain';
import { STATIC_PORT } from '../jobs.js';
import type { Machine } from '../machine.js';
import { ensure } from '../surroundings.js';
import {
  besideTheRest,
  deploymentOf,
  ended,
  groupMates,
  live,
  nameOf,
  open,
  slotOf,
  specAt,
  suits,
  wantedOf,
  wantedSlots,
  wantsDistinctHosts,
  writesTheVolume,
  type Wanted,
} from './facts.js';

type GroupName = Pick<Allocation, 'namespace' | 'jobId' | 'jobCreateIndex' | 'group'>;

function noWakeUpWasLost(state: State, nowMs: number): void {
  const inputs = { nowMs, newId: () => 'unused' };
  for (const key of allJobKeys(state)) {
    const { events } = reconcile(state, key, ROUTINE, inputs);
    ensure(events.length === 0, 5, () => `a fresh look at ${key} finds work: ${JSON.stringify(events)}`);
  }
  const { steps } = proposeDrainSteps(state, inputs);
  ensure(steps.length === 0, 5, () => `the drainer has work left: ${JSON.stringify(steps)}`);
}

function hasRoom(state: State, name: GroupName, spec: Wanted, nodeId: string): boolean {
  const node = state.nodes.get(nodeId);
  const held = state.allocations.all().filter((alloc) => alloc.nodeId === nodeId && !ended(alloc));
  const neededMiB = held.reduce(
    (sum, alloc) => sum + alloc.resources.memoryMiB,
    spec.group.Tasks[0]?.Resources.MemoryMB ?? 0,
  );
  const wantsPort = spec.group.Networks.some(({ ReservedPorts }) => ReservedPorts.length > 0);
  if (wantsPort && held.some(({ ports }) => ports.some(({ value }) => value === STATIC_PORT))) return false;
  if (spec.group.Volumes.data && held.some((alloc) => writesTheVolume(state, alloc))) return false;
  if (wantsDistinctHosts(spec) && groupMates(held, name).length > 0) return false;
  return open(node) && suits(node, spec) && neededMiB <= (node?.resources.memoryMiB ?? 0);
}

function checkEmptySlot(
  state: State,
  name: GroupName,
  wanted: Wanted,
  slot: string,
  history: readonly Allocation[],
): void {
  const label = `${name.namespace}/${name.jobId}.${name.group} slot ${slot}`;
  const over = history.some(({ stop, status, jobVersion }) => {
    const policy = specAt(state, name, jobVersion)?.group.ReschedulePolicy;
    if (stop) return stop.reason === 'interrupted';
    return status === 'failed' ? !policy?.Unlimited : wanted.job.Type.endsWith('batch');
  });
  if (over) return;
  const explained = state.evaluations
    .all()
    .some(
      (each) =>
        each.status === 'blocked' &&
        each.jobCreateIndex === name.jobCreateIndex &&
        each.failures.some(({ group }) => group === name.group),
    );
  ensure(explained, 5, () => `${label} is empty, and nothing says why`);
  // While a deployment is held back, the slot may be owed any earlier version.
  const heldBack = deploymentOf(state, name, wanted.version)?.status !== 'successful';
  const specs = Array.from({ length: wanted.version + 1 }, (_, version) => specAt(state, name, version) ?? []).flat();
  const nodeIds = wanted.job.Type.startsWith('sys') ? [slot] : state.nodes.all().map(({ id }) => id);
  const fits = (heldBack ? specs : [wanted]).every((spec) =>
    nodeIds.some((nodeId) => hasRoom(state, name, spec, nodeId)),
  );
  ensure(!fits, 5, () => `${label} is blocked, though a node has room`);
}

function checkGroup(state: State, name: GroupName): void {
  const wanted = wantedOf(state, name);
  if (!wanted) return;
  const allocs = groupMates(state.allocations.all(), name);
  const slots = wantedSlots(state, wanted);
  const deployment = deploymentOf(state, name, wanted.version);
  for (const slot of slots) {
    const history = allocs.filter((alloc) => slotOf(alloc) === slot);
    const copies = history.filter(live);
    if (copies.length === 0) checkEmptySlot(state, name, wanted, slot, history);
    const settled = copies.filter(
      (alloc) => alloc.proven && alloc.serving && !alloc.migration && alloc.health?.healthy,
    );
    ensure(settled.length <= 1, 2, () => `${copies.map(nameOf).join(' and ')} share a slot for good`);
  }
  for (const alloc of allocs.filter(live)) {
    const kept = besideTheRest(alloc)
      ? alloc.deploymentId === deployment?.id && !deployment.outcome
      : slots.includes(slotOf(alloc));
    ensure(
      kept || (alloc.jobType.startsWith('sys') && suits(state.nodes.get(alloc.nodeId), wanted)),
      2,
      () => `${nameOf(alloc)} is surplus`,
    );
    // A system job's copy is left as it is on a node that took no work while the deployment ran.
    const covered = deployment?.groups.some(({ group }) => group === alloc.group);
    const behind =
      covered &&
      deployment?.status === 'successful' &&
      alloc.jobType === 'service' &&
      alloc.jobVersion !== wanted.version;
    ensure(!behind || alloc.reconnected, 4, () => `${nameOf(alloc)} was left behind by a successful deployment`);
  }
}

function everyWaitHasAReason(state: State, nowMs: number): void {
  const draining = state.nodes.all().filter(({ drain }) => drain);
  for (const node of draining)
    ensure(node.drain?.forceAtMs === null, 7, () => `the drain of ${node.name} outlived its deadline`);
  const waits = [
    ...draining.map((node) => drainProgress(state, node, nowMs)),
    ...state.rebalancesByStatus.get('running').map((rebalance) => rebalanceProgress(state, rebalance, nowMs)),
  ];
  for (const reasons of waits.map((remaining) => remaining.map(({ reason }) => reason))) {
    const passing = reasons.some((reason) =>
      /^(free to move|stopping|being stopped)|is being placed|has exited$/.test(reason),
    );
    ensure(reasons.length > 0 && !passing, 5, () => `a drain or rebalance is stuck: ${JSON.stringify(reasons)}`);
  }
  for (const deployment of state.deployments.all().filter(({ status }) => status === 'running')) {
    const waitsForPerson = deployment.groups.some(({ group, desiredCanaries, promoted, progressDeadlineMs }) => {
      const manual = wantedOf(state, { ...deployment, group })?.group.Update?.HealthCheck === 'manual';
      return manual || progressDeadlineMs === 0 || (desiredCanaries > 0 && !promoted);
    });
    ensure(waitsForPerson, 7, () => `deployment ${deployment.id} outlived its progress deadline`);
  }
}

function everythingHasAnOwner(state: State, machines: readonly Machine[]): void {
  for (const alloc of state.allocations.all().filter((each) => !ended(each))) {
    const machine = machines.find(({ id }) => id === alloc.nodeId);
    ensure(wantedOf(state, alloc) && machine?.reachable, 9, () => `${nameOf(alloc)} has no owner, or no machine`);
    ensure(live(alloc) && machine.running().includes(alloc.id), 5, () => `${nameOf(alloc)} is stuck`);
  }
  for (const id of machines.flatMap((machine) => (machine.reachable ? machine.running() : []))) {
    const alloc = state.allocations.get(id);
    ensure(alloc && live(alloc), 9, () => `allocation ${id} runs, and the log does not want it`);
  }
}

function sameRows(replica: State, state: State): boolean {
  const tablesAgree = TABLE_NAMES.every((name) => {
    const keys = (state[name].all() as never[]).map((row) => state[name].keyOf(row));
    return (
      replica[name].size === keys.length &&
      keys.every((key) => isDeepStrictEqual(replica[name].get(key), state[name].get(key)))
    );
  });
  return (
    tablesAgree && isDeepStrictEqual([replica.position, [...replica.answered]], [state.position, [...state.answered]])
  );
}

/** `state` is a replay from the start. The replicas came from snapshots, lived through faults and ran previews. */
export function checkRest(state: State, replicas: readonly State[], machines: readonly Machine[], nowMs: number): void {
  for (const replica of replicas) ensure(sameRows(replica, state), 10, () => 'a replica differs from a full replay');
  noWakeUpWasLost(state, nowMs);
  everythingHasAnOwner(state, machines);
  everyWaitHasAReason(state, nowMs);
  for (const job of state.jobs.all()) {
    for (const group of ['a', 'b', 'c']) checkGroup(state, { ...job, jobCreateIndex: job.createIndex, group });
  }
}
