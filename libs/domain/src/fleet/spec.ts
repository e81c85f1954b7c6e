import { z } from 'zod';
import { describeIssues, isRecord, lenient } from '../jobspec/lenient.js';
import { nsToMs } from '../jobspec/index.js';
import { MAX_DURATION_NS, MAX_QUANTITY } from '../jobspec/limits.js';
import { ALL_POOL, DEFAULT_POOL, POOL_NAME } from '../pool/model.js';
import { providerNameSchema, type Declaration, type DeclaredPool } from './model.js';

const MAX_POOLS = 100;
/** A spec is checked by scheduling onto all its machines, inside one commit. */
const MAX_MEMBERS = 5000;
const MAX_JOIN_ADDRESSES = 16;
const DEFAULT_RESOURCES = { CPU: 1000, MemoryMB: 1024, DiskMB: 10_000 };

/** Keys match in any case, as elsewhere. An unknown one is refused: a misspelt `NodePools` would retire every pool. */
function known<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const keys = Object.keys(shape);
  return z.preprocess((input, context) => {
    for (const key of isRecord(input) ? Object.keys(input) : []) {
      if (keys.some((each) => each.toLowerCase() === key.toLowerCase())) continue;
      context.addIssue({
        code: 'custom',
        path: [key],
        message: `is not a field here; these are: ${keys.join(', ')}`,
      });
    }
    return input;
  }, lenient(shape));
}

const name = z.string().regex(POOL_NAME, 'takes 1 to 128 letters, digits, "-" or "_"');
const quantity = z.number().int().min(1).max(MAX_QUANTITY).optional();
const percent = z.number().min(0).max(99).optional();

const poolFields = {
  Replicas: z.number().int().min(0).max(MAX_MEMBERS).optional(),
  Provider: providerNameSchema.optional(),
  Joins: name.optional(),
  Datacenter: z
    .string()
    .regex(/^[\w.-]{1,128}$/, 'takes 1 to 128 letters, digits, ".", "-" or "_"')
    .optional(),
  Resources: known({ CPU: quantity, MemoryMB: quantity, DiskMB: quantity }).optional(),
  Reserved: known({ CPUPercent: percent, MemoryPercent: percent, DiskPercent: percent }).optional(),
  JoinAddresses: z
    .array(
      z
        .url({ protocol: /^https?$/ })
        .max(512)
        .regex(/^[^\s,]+$/),
    )
    .max(MAX_JOIN_ADDRESSES)
    .optional(),
  DrainDeadline: z.number().min(0).max(MAX_DURATION_NS).optional(),
};
type PoolInput = z.output<z.ZodObject<typeof poolFields>>;

export const fleetSpecSchema = known({
  ...poolFields,
  NodePools: z
    .array(known({ Name: name, ...poolFields }))
    .max(MAX_POOLS)
    .optional(),
  MinAgentVersion: z
    .string()
    .regex(/^\d{1,9}\.\d{1,9}\.\d{1,9}$/, 'is a version such as 1.2.0')
    .optional(),
});

function declare(poolName: string, input: PoolInput): DeclaredPool {
  const { CPU, MemoryMB, DiskMB } = { ...DEFAULT_RESOURCES, ...input.Resources };
  const { CPUPercent = 0, MemoryPercent = 0, DiskPercent = 0 } = input.Reserved ?? {};
  return {
    name: poolName,
    replicas: input.Replicas ?? 0,
    provider: input.Provider ?? 'process',
    joins: input.Joins ?? poolName,
    datacenter: input.Datacenter ?? 'dc1',
    resources: { cpuMhz: CPU, memoryMiB: MemoryMB, diskMiB: DiskMB },
    reserved: { cpu: CPUPercent, memory: MemoryPercent, disk: DiskPercent },
    joinAddresses: input.JoinAddresses ?? [],
    drainDeadlineMs: nsToMs(input.DrainDeadline ?? 0),
  };
}

function problemsOf(pools: readonly DeclaredPool[]): string[] {
  const members = pools.reduce((sum, { replicas }) => sum + replicas, 0);
  return [
    ...pools.flatMap((pool, at) => {
      if (pool.joins === ALL_POOL) return `pool "${pool.name}" cannot join "${ALL_POOL}", which holds every node`;
      if (pools.findIndex((other) => other.name === pool.name) === at) return [];
      const hint = pool.name === DEFAULT_POOL ? '; the top-level fields declare it too' : '';
      return `pool "${pool.name}" is declared twice${hint}`;
    }),
    ...(members > MAX_MEMBERS ? [`a fleet has ${MAX_MEMBERS} members at most, not ${members}`] : []),
  ];
}

type Parsed = { ok: true; declaration: Declaration } | { ok: false; errors: string[] };

/** The one place that knows of the older, single-pool form: the top-level fields become the pool `default`. */
export function parseFleet(input: unknown): Parsed {
  const parsed = fleetSpecSchema.safeParse(input);
  if (!parsed.success) return { ok: false, errors: describeIssues(parsed.error) };
  const { NodePools = [], MinAgentVersion, ...topLevel } = parsed.data;
  const listed = NodePools.map((pool) => declare(pool.Name, pool));
  const overridden = Object.keys(topLevel).length === 0 && listed.some((pool) => pool.name === DEFAULT_POOL);
  const pools = overridden ? listed : [declare(DEFAULT_POOL, topLevel), ...listed];
  const uncounted = NodePools.filter(({ Replicas }) => Replicas === undefined).map(
    ({ Name }) => `pool "${Name}" needs Replicas`,
  );
  const errors = [...uncounted, ...problemsOf(pools)];
  if (errors.length > 0) return { ok: false, errors };
  const source = z.record(z.string(), z.json()).parse(parsed.data);
  return { ok: true, declaration: { source, pools, minAgentVersion: MinAgentVersion ?? null } };
}
