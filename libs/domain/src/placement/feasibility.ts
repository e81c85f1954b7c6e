import { describeConstraint, matchesAny, meetsConstraint } from '../constraint/index.js';
import type { Constraint, GroupSpec, JobSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { ALL_POOL, inPool } from '../pool/model.js';
import type { State } from '../state/state.js';
import { missingVolume } from './volumes.js';

export function nodesInPool(state: State, pool: string): Node[] {
  return pool === ALL_POOL ? state.nodes.all() : state.nodesByPool.get(pool);
}

export function groupConstraints(group: GroupSpec): Constraint[] {
  return [...group.Constraints, ...group.Tasks.flatMap((task) => task.Constraints)];
}

/** The first constraint, driver, network or volume that the node lacks, in the words that the `nomad` CLI prints. */
export function unmetBy(node: Node, job: JobSpec, group: GroupSpec): string | null {
  const firstUnmet = (constraints: readonly Constraint[]): Constraint | undefined =>
    constraints.find((constraint) => !meetsConstraint(constraint, node));
  let unmet = firstUnmet(job.Constraints) ?? firstUnmet(group.Constraints);
  for (const task of group.Tasks) {
    if (!unmet && !node.drivers.includes(task.Driver)) return `missing drivers: ${task.Driver}`;
    unmet ??= firstUnmet(task.Constraints);
  }
  if (unmet) return describeConstraint(unmet);
  if (group.Networks[0]?.Mode === 'bridge' && !node.bridge) return 'missing network: bridge';
  const forEveryCopy = Object.values(group.Volumes).filter(({ PerAlloc }) => !PerAlloc);
  return missingVolume(node, forEveryCopy, 0);
}

/** Whether a copy of this group belongs on the node, room and status apart. */
export function belongsOn(node: Node | undefined, job: JobSpec, group: GroupSpec): boolean {
  if (!node || !inPool(node, job.NodePool) || !matchesAny(job.Datacenters, node.datacenter)) return false;
  return unmetBy(node, job, group) === null;
}
