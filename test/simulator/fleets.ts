import { parseFleet, type Command, type State } from '#libs/domain';
import type { Random } from './random.js';

interface PoolSpec {
  readonly Name: string;
  readonly [field: string]: unknown;
}

function randomPool(random: Random, Name: string): PoolSpec {
  return {
    Name,
    Replicas: random.pick(1, 2, 2, 3),
    Provider: 'command',
    Joins: random.chance(0.9) ? 'default' : 'other',
    Resources: { CPU: 4000, MemoryMB: random.pick(1000, 2000), DiskMB: 100_000 },
    DrainDeadline: random.pick(0, 0, 20e9),
  };
}

function edited(pools: readonly PoolSpec[], random: Random): readonly PoolSpec[] {
  const absent = random.any(['blue', 'green', 'red'].filter((name) => !pools.some(({ Name }) => Name === name)));
  const added = absent === undefined ? [] : [randomPool(random, absent)];
  const [first, ...rest] = pools;
  if (!first) return added;
  return random.pick(
    [...added, ...rest],
    [...added, ...pools],
    rest,
    [{ ...first, Replicas: random.between(0, 4) }, ...rest],
    [{ ...first, Resources: { CPU: 4000, MemoryMB: random.pick(1000, 1500, 2000), DiskMB: 100_000 } }, ...rest],
  );
}

/** The spec's next edit: a pool swapped, added, removed, resized, reshaped, or put back while it retires. */
export function nextFleetCommand(state: State, random: Random): Command {
  const [fleet] = state.fleet.all();
  const asSpec = ({
    name,
    replicas,
    provider,
    joins,
    resources,
    drainDeadlineMs,
  }: NonNullable<typeof fleet>['pools'][number]): PoolSpec => ({
    Name: name,
    Replicas: replicas,
    Provider: provider,
    Joins: joins,
    Resources: { CPU: resources.cpuMhz, MemoryMB: resources.memoryMiB, DiskMB: resources.diskMiB },
    DrainDeadline: drainDeadlineMs * 1e6,
  });
  const pools = (fleet?.pools ?? []).filter(({ name }) => name !== 'default').map(asSpec);
  const retiring = (fleet?.retiring ?? []).map(asSpec);
  const parsed = parseFleet({
    NodePools: retiring.length > 0 && random.chance(0.5) ? [...retiring, ...pools] : edited(pools, random),
  });
  if (!parsed.ok) throw new Error(`The simulator made an invalid fleet: ${parsed.errors.join('; ')}`);
  return { type: 'ApplyFleet', declaration: parsed.declaration, force: random.chance(0.4) };
}
