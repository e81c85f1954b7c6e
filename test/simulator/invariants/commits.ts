// What must hold after each commit, of nodes, jobs and deployments.
import type { Allocation, Change, Commit, Deployment, Job, Node, State } from '#libs/domain';
import type { Machine } from '../machine.js';
import { ensure, NODE_TIMEOUT_MS } from '../surroundings.js';
import { ended, groupMates, present, releaseOf, slotOf, specAt, wantedOf, wantedSlots } from './facts.js';

export interface Context {
  readonly state: State;
  readonly commit: Commit;
  readonly everything: ReadonlyMap<string, Allocation>;
  readonly machines: readonly Machine[];
}

export function healthyMembers(
  { everything }: Pick<Context, 'everything'>,
  deployment: Deployment,
  group: string,
): Allocation[] {
  return groupMates(everything.values(), { ...deployment, group }).filter(
    (alloc) => alloc.deploymentId === deployment.id && present(alloc) && alloc.health?.healthy,
  );
}

function checkNode({ state, commit, machines }: Context, before: Node | undefined, after: Node): void {
  const machine = machines.find(({ id }) => id === after.id);
  if (before?.drain && after.lastDrain?.status === 'complete') {
    const covered = state.allocationsByNode
      .get(after.id)
      .filter(({ jobType }) => jobType !== 'system' || !before.drain?.ignoreSystemJobs);
    const running = covered.some(
      (alloc) => !ended(alloc) || (alloc.status !== 'lost' && machine?.running().includes(alloc.id)),
    );
    ensure(!running, 6, () => `the drain of ${after.name} is complete while tasks run there`);
  }
  ensure(!(after.drain && after.eligible), 4, () => `${after.name} is eligible while it drains`);
  const genuine = !before || (before.secretHash === after.secretHash && before.name === after.name);
  ensure(genuine, 9, () => `another machine took the id of ${before?.name}`);
  const silent = ({ status }: Node): boolean => status === 'down' || status === 'disconnected';
  if (!before || silent(before) || !silent(after) || !machine) return;
  // A verdict may be a while on its way, behind a pause or an outage.
  const wasCutOff = machine.cutOffUntilMs > commit.time - 4 * NODE_TIMEOUT_MS;
  ensure(wasCutOff, 7, () => `${after.name} is ${after.status}, though only the control plane was out`);
}

function checkDeploymentEnd(context: Context, before: Deployment, after: Deployment): void {
  const { state, commit } = context;
  const name = `deployment ${after.id}`;
  for (const goal of after.status === 'successful' ? after.groups : []) {
    const wanted = wantedOf(state, { ...after, group: goal.group });
    const healthy = new Set(healthyMembers(context, after, goal.group).map(slotOf));
    const whole = wanted && wantedSlots(state, wanted).every((slot) => healthy.has(slot));
    ensure(whole && (goal.promoted || goal.desiredCanaries === 0), 6, () => `${name} succeeded too early`);
  }
  if (after.outcome?.reason !== 'progress-deadline') return;
  const overdue = before.groups.some(({ group, progressDeadlineMs, desiredCanaries, promoted }) => {
    const healthy = healthyMembers(context, after, group);
    const lastProgressMs = Math.max(after.createTimeMs, ...healthy.map(({ health }) => health?.timeMs ?? 0));
    return (
      progressDeadlineMs > 0 &&
      commit.time >= lastProgressMs + progressDeadlineMs &&
      (promoted || desiredCanaries === 0 || healthyCanariesAtFailure(context, after, group) < desiredCanaries)
    );
  });
  ensure(overdue && before.status === 'running', 7, () => `${name} failed while no deadline was due`);
}

/** The failure's own commit stops the canaries, so those count as still there. */
function healthyCanariesAtFailure({ everything, commit }: Context, deployment: Deployment, group: string): number {
  const canaries = groupMates(everything.values(), { ...deployment, group }).filter(
    (alloc) =>
      alloc.deploymentId === deployment.id && alloc.canary && alloc.health?.healthy && alloc.status === 'running',
  );
  return new Set(canaries.filter(({ stop }) => !stop || stop.index === commit.index).map(slotOf)).size;
}

function checkDeployment(context: Context, before: Deployment | undefined, after: Deployment): void {
  if (!before) return;
  ensure(before.outcome === null, 8, () => `deployment ${after.id} changed after it had ended`);
  for (const [at, goal] of after.groups.entries()) {
    const wasPromoted = before.groups[at]?.promoted;
    ensure(goal.promoted || !wasPromoted, 8, () => `deployment ${after.id} lost its promotion`);
    if (!goal.promoted || wasPromoted) continue;
    const canaries = after.promotedIds.flatMap((id) => context.everything.get(id) ?? []);
    const healthy = canaries.filter(({ group, health }) => group === goal.group && health?.healthy);
    ensure(
      healthy.length >= goal.desiredCanaries,
      3,
      () => `deployment ${after.id} was promoted without healthy canaries`,
    );
  }
  if (after.outcome) checkDeploymentEnd(context, before, after);
}

function checkVersion({ state, commit }: Context, change: Change<'jobVersions'>): void {
  const { before, after } = change;
  if (!after || before?.createIndex === after.createIndex) return;
  ensure(!before, 8, () => `version ${change.key} was overwritten`);
  const reasons = commit.events.flatMap((event) =>
    event.type === 'JobVersionAdded' && event.version === after.version ? event.reason : [],
  );
  const differs = after.job.spec.TaskGroups.some(({ Name: group }) => {
    const [older, newer] = [after.version - 1, after.version].map((version) =>
      specAt(state, { ...after, group }, version),
    );
    return releaseOf(older) !== releaseOf(newer);
  });
  ensure(!(differs && reasons.includes('scale')), 8, () => `scaling brought back other tasks in ${change.key}`);
}

function checkLaunch({ state, commit }: Context, child: Job): void {
  const scheduled = commit.events.some((event) => event.type === 'JobLaunched' && event.cause === 'schedule');
  const siblings = state.jobs
    .all()
    .filter((job) => job.jobId !== child.jobId && job.parent?.createIndex === child.parent?.createIndex);
  const overlaps = siblings.some((job) =>
    state.allocations.all().some((alloc) => alloc.jobCreateIndex === job.createIndex && !ended(alloc)),
  );
  ensure(!(scheduled && overlaps), 2, () => `${child.jobId} was launched against prohibit_overlap`);
}

function checkReferences({ state }: Context, change: Change): void {
  if (change.before || !change.after || (change.table !== 'allocations' && change.table !== 'evaluations')) return;
  const { deploymentId } = change.after;
  const dangling = deploymentId !== null && !state.deployments.get(deploymentId);
  const unexplained = change.table === 'allocations' && !state.evaluations.get(change.after.evalId);
  ensure(!dangling && !unexplained, 3, () => `${change.key} refers to a record that does not exist`);
}

export function checkChange(context: Context, change: Change): void {
  checkReferences(context, change);
  if (change.table === 'nodes' && change.after) checkNode(context, change.before, change.after);
  else if (change.table === 'deployments' && change.after) checkDeployment(context, change.before, change.after);
  else if (change.table === 'jobs' && change.after && !change.before) checkLaunch(context, change.after);
  else if (change.table === 'jobVersions') checkVersion(context, change);
}
