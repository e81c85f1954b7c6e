const SHORT_ID_LENGTH = 8;

export function print(line = ''): void {
  process.stdout.write(`${line}\n`);
}

export function warn(line: string): void {
  process.stderr.write(`${line}\n`);
}

export function printWarnings(warnings: string | null | undefined): void {
  if (warnings) warn(`Job Warnings:\n${warnings.trimEnd()}\n`);
}

export function showId(id: string, verbose = false): string {
  return `"${verbose ? id : id.slice(0, SHORT_ID_LENGTH)}"`;
}

/** Why a group's allocations found no node. */
export interface PlacementFailure {
  readonly CoalescedFailures?: number;
  readonly NodesEvaluated?: number;
  readonly NodesAvailable?: Counts;
  readonly ClassFiltered?: Counts;
  readonly ConstraintFiltered?: Counts;
  readonly DimensionExhausted?: Counts;
}

type Counts = Readonly<Record<string, number>> | null;
export type PlacementFailures = Readonly<Record<string, PlacementFailure>> | null;

function reasonsOf(failure: PlacementFailure): string[] {
  const each = (counts: Counts | undefined, describe: (name: string, nodes: string) => string): string[] =>
    Object.entries(counts ?? {}).map(([name, count]) =>
      describe(`"${name}"`, `${count} node${count === 1 ? '' : 's'}`),
    );
  const emptyDatacenters = Object.entries(failure.NodesAvailable ?? {}).filter(([, count]) => count === 0);
  return [
    ...(failure.NodesEvaluated ? [] : ["No node is ready in the job's pool and datacenters"]),
    ...emptyDatacenters.map(([name]) => `No node is available in datacenter "${name}"`),
    ...each(failure.ClassFiltered, (name, nodes) => `Class ${name} excluded ${nodes}`),
    ...each(failure.ConstraintFiltered, (name, nodes) => `Constraint ${name} excluded ${nodes}`),
    ...each(failure.DimensionExhausted, (name, nodes) => `Dimension ${name} is exhausted on ${nodes}`),
  ];
}

/** Returns whether there are any. */
export function printPlacementFailures(failures: PlacementFailures | undefined): boolean {
  const groups = Object.entries(failures ?? {});
  for (const [group, failure] of groups) {
    const count = (failure.CoalescedFailures ?? 0) + 1;
    print(`    Group "${group}" failed to place ${count} allocation${count === 1 ? '' : 's'}:`);
    for (const reason of reasonsOf(failure)) print(`      * ${reason}`);
  }
  return groups.length > 0;
}
