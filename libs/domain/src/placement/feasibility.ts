import { describeConstraint, matchesAny, meetsConstraint } from '../constraint/index.js';
import type { Constraint, GroupSpec, JobSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { ALL_POOL, inPool } from '../pool/model.js';
import type { State } from '../state/state.js';
import { missingVolume } from './volumes.js';

export function nodesInPool(state: State, pool: string): Node[] {
  return pool === ALL_POOL ? state.nodes.all() : state.nodesByPool.get(pool);
}

export function sizeOfPool(state: State, pool: string): number {
  return pool === ALL_POOL ? state.nodes.size : state.nodesByPool.count(pool);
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

/** Jobs mostly ask the same few things of a node, and a node's row seldom changes. */
const MAX_REMEMBERED_DEMANDS = 16;
const verdictsByDemands = new Map<string, WeakMap<Node, string | null>>();

/** `unmetBy` for many nodes. Groups that ask the same share its answers. */
export function unmetAmongNodes(job: JobSpec, group: GroupSpec): (node: Node) => string | null {
  const tasks = group.Tasks.map((task) => [task.Driver, task.Constraints]);
  const demands = JSON.stringify([job.Constraints, group.Constraints, tasks, group.Networks[0]?.Mode, group.Volumes]);
  const verdicts = verdictsByDemands.get(demands) ?? new WeakMap<Node, string | null>();
  if (!verdictsByDemands.has(demands) && verdictsByDemands.size >= MAX_REMEMBERED_DEMANDS) verdictsByDemands.clear();
  verdictsByDemands.set(demands, verdicts);
  return (node) => {
    let unmet = verdicts.get(node);
    if (unmet === undefined) verdicts.set(node, (unmet = unmetBy(node, job, group)));
    return unmet;
  };
}

/** Whether a copy of this group belongs on the node, room and status apart. */
export function belongsOn(node: Node | undefined, job: JobSpec, group: GroupSpec): boolean {
  if (!node || !inPool(node, job.NodePool) || !matchesAny(job.Datacenters, node.datacenter)) return false;
  return unmetBy(node, job, group) === null;
}
