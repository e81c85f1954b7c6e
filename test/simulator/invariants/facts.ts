// The checker's own reading of allocations, nodes and jobs. It shares no rule with the scheduler.
import type { Allocation, Commit, Deployment, GroupSpec, JobSpec, Node, State } from '#libs/domain';

/** One change to one allocation, with every other allocation as it stood just afterwards. */
export interface Step {
  readonly state: State;
  readonly commit: Commit;
  readonly before: Allocation | undefined;
  readonly after: Allocation;
  /** Every allocation there has ever been, also those that were collected. */
  readonly everything: ReadonlyMap<string, Allocation>;
}

type OfJob = Pick<Allocation, 'namespace' | 'jobId' | 'jobCreateIndex'>;

export function ended({ status }: Allocation): boolean {
  return ['complete', 'failed', 'lost'].includes(status);
}

export function live(alloc: Allocation): boolean {
  return !alloc.stop && !ended(alloc);
}

export function present(alloc: Allocation): boolean {
  return live(alloc) && alloc.status !== 'unknown';
}

export function available(alloc: Allocation): boolean {
  return live(alloc) && alloc.status === 'running' && alloc.serving && alloc.proven && (alloc.migration?.surge ?? true);
}

export function besideTheRest(alloc: Allocation): boolean {
  return alloc.canary && alloc.jobType === 'service';
}

export function slotOf(alloc: Allocation): string {
  if (alloc.jobType.startsWith('sys')) return alloc.nodeId;
  return besideTheRest(alloc) ? `canary ${alloc.slot} of ${alloc.deploymentId}` : `${alloc.slot}`;
}

export function sameJob(a: OfJob, b: OfJob): boolean {
  return a.jobCreateIndex === b.jobCreateIndex && a.jobId === b.jobId && a.namespace === b.namespace;
}

export function groupMates(everything: Iterable<Allocation>, of: OfJob & { group: string }): Allocation[] {
  return [...everything].filter((other) => other.group === of.group && sameJob(other, of));
}

export function nameOf(alloc: Allocation): string {
  return `${alloc.namespace}/${alloc.jobId}.${alloc.group}[${alloc.slot}] ${alloc.id}`;
}

export interface Wanted {
  readonly version: number;
  readonly job: JobSpec;
  readonly group: GroupSpec;
}

export function specAt(state: State, of: OfJob & { group: string }, version: number): Wanted | undefined {
  const job = state.jobVersions.get(`${of.namespace}/${of.jobId}@${of.jobCreateIndex}.${version}`)?.job.spec;
  const group = job?.TaskGroups.find(({ Name }) => Name === of.group);
  return job && group && { version, job, group };
}

/** Undefined if nobody wants the group any more. */
export function wantedOf(state: State, of: OfJob & { group: string }): Wanted | undefined {
  const job = state.jobs.get(`${of.namespace}/${of.jobId}`);
  const wanted = job?.createIndex === of.jobCreateIndex ? specAt(state, of, job.version) : undefined;
  const onlyLaunches = wanted?.job.Periodic || (wanted?.job.ParameterizedJob && !wanted.job.Dispatched);
  return wanted?.job.Stop || onlyLaunches ? undefined : wanted;
}

export function deploymentOf(state: State, of: OfJob, version: number): Deployment | undefined {
  return state.deployments.all().find((deployment) => sameJob(deployment, of) && deployment.jobVersion === version);
}

export function releaseOf(wanted: Wanted | undefined): string | undefined {
  return wanted?.group.Tasks[0]?.Env.RELEASE;
}

export function surges({ group }: Wanted): boolean {
  return group.Meta.drover_surge !== undefined && !group.EphemeralDisk.Migrate && !group.Volumes.data;
}

export function writesTheVolume(state: State, alloc: Allocation): boolean {
  return specAt(state, alloc, alloc.jobVersion)?.group.Volumes.data !== undefined;
}

export function wantsDistinctHosts({ group }: Wanted): boolean {
  return group.Constraints.length > 0;
}

export function suits(node: Node | undefined, { job }: Wanted): boolean {
  if (!node || (job.NodePool !== 'all' && job.NodePool !== node.pool)) return false;
  if (!job.Datacenters.some((datacenter) => datacenter === '*' || datacenter === node.datacenter)) return false;
  return job.Constraints.every(({ RTarget }) => node.meta.rack !== RTarget);
}

export function open(node: Node | undefined): boolean {
  return node?.status === 'ready' && node.eligible;
}

/** The slots that should hold a copy, canaries apart. */
export function wantedSlots(state: State, wanted: Wanted): string[] {
  if (!wanted.job.Type.startsWith('sys')) return Array.from({ length: wanted.group.Count }, (_, index) => `${index}`);
  const nodes = wanted.group.Count > 0 ? state.nodes.all() : [];
  return nodes.filter((node) => open(node) && suits(node, wanted)).map(({ id }) => id);
}
