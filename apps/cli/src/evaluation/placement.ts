import { optional, route, type Api } from '../remote/api.js';
import type { Counts, Evaluation, PlacementFailure, PlacementFailures } from '../remote/wire.js';
import { red, type Text } from '../terminal/text.js';
import { counted } from '../terminal/words.js';

export function reasonsOf(failure: PlacementFailure): string[] {
  const each = (counts: Counts | undefined, describe: (name: string, nodes: string) => string): string[] =>
    Object.entries(counts ?? {}).map(([name, count]) => describe(`"${name}"`, counted(count, 'node')));
  const emptyDatacenters = Object.entries(failure.NodesAvailable ?? {}).filter(([, count]) => count === 0);
  return [
    ...(failure.NodesEvaluated ? [] : ["no node is ready in the job's pool and datacenters"]),
    ...emptyDatacenters.map(([name]) => `no node is available in datacenter "${name}"`),
    ...each(failure.ClassFiltered, (name, nodes) => `class ${name} excluded ${nodes}`),
    ...each(failure.ConstraintFiltered, (name, nodes) => `constraint ${name} excluded ${nodes}`),
    ...each(failure.DimensionExhausted, (name, nodes) => `${name} is exhausted on ${nodes}`),
  ];
}

export const unplacedOf = (failure: PlacementFailure): number => (failure.CoalescedFailures ?? 0) + 1;

export function failureLines(failures: PlacementFailures | undefined): Text[] {
  return Object.entries(failures ?? {}).flatMap(([group, failure]) => [
    red(`Group "${group}" has no node for ${counted(unplacedOf(failure), 'allocation')}:`),
    ...reasonsOf(failure).map((reason) => `  ${reason}`),
  ]);
}

/** Why a job's copies are waiting for a node now. Null if none is. */
export async function readBlockage(api: Api, jobId: string): Promise<PlacementFailures> {
  const blocked = await optional(
    api.list<Evaluation>(route`job/${jobId}/evaluations`, { filter: 'Status == "blocked"' }),
  );
  return blocked?.at(-1)?.FailedTGAllocs ?? null;
}
