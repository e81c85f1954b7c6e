import { meetsConstraint } from '../constraint/index.js';
import type { Affinity, GroupSpec, JobSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';

export function affinitiesOf(job: JobSpec, group: GroupSpec): Affinity[] {
  return [job, group, ...group.Tasks].flatMap(({ Affinities }) => Affinities);
}

/** The weights of the affinities that the node meets, added up. */
export function liking(affinities: readonly Affinity[], node: Node): number {
  return affinities.reduce((sum, affinity) => sum + (meetsConstraint(affinity, node) ? affinity.Weight : 0), 0);
}

/** Where affinities and spreads disagree, the heaviest block decides. A tie goes to the spread. */
export function affinityLeads(job: JobSpec, group: GroupSpec): boolean {
  const heaviest = (blocks: readonly { Weight: number }[]): number =>
    Math.max(0, ...blocks.map(({ Weight }) => Math.abs(Weight)));
  return heaviest(affinitiesOf(job, group)) > heaviest([...job.Spreads, ...group.Spreads]);
}
