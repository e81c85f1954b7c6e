import { z } from 'zod';
import { resourcesSchema } from '../resources/resources.js';
import { id, indexes, instant, stamps, whole } from '../schema/fields.js';

export const providerNameSchema = z.enum(['process', 'command']);
export type ProviderName = z.infer<typeof providerNameSchema>;

/** What a member is made as. A member whose pool now asks for another shape is replaced. */
export const shapeSchema = z.object({
  provider: providerNameSchema,
  /** The node pool that it registers in. */
  joins: id,
  datacenter: id,
  resources: resourcesSchema,
  /** Percentages of the member's own resources. */
  reserved: z.object({ cpu: z.number(), memory: z.number(), disk: z.number() }),
});
export type Shape = z.infer<typeof shapeSchema>;

export const declaredPoolSchema = shapeSchema.extend({
  name: id,
  replicas: whole,
  joinAddresses: z.array(id),
  /** For the drain of a member that is decommissioned. Zero: none. */
  drainDeadlineMs: z.number(),
});
export type DeclaredPool = z.infer<typeof declaredPoolSchema>;

/** A fleet's spec, with every default filled in. */
export const declarationSchema = z.object({
  /** As its author wrote it, for showing back. No rule reads it. */
  source: z.record(z.string(), z.json()),
  pools: z.array(declaredPoolSchema),
  minAgentVersion: id.nullable(),
});
export type Declaration = z.infer<typeof declarationSchema>;

export const fleetSchema = declarationSchema.extend({
  /** Pools that have left the spec and still have machines, as they last were. */
  retiring: z.array(declaredPoolSchema),
  /** The keys of the jobs that a forced spec leaves with nowhere to go. They hold up no drain. */
  givenUp: z.array(id),
  appliedIndex: whole,
  ...indexes,
});
export type Fleet = z.infer<typeof fleetSchema>;

export const callSchema = z.enum(['create', 'delete']);

export const memberSchema = z.object({
  id,
  pool: id,
  shape: shapeSchema,
  /**
   * `released` is a tombstone, so that a machine which turns up late is known for what it is. It is then `reappeared`
   * until it has been deleted again.
   */
  phase: z.enum(['creating', 'joining', 'joined', 'draining', 'releasing', 'released', 'reappeared']),
  /** The node that it last registered as. */
  nodeId: id.nullable(),
  /** Set when it is given up without ever having registered. */
  abandoned: z.object({ reason: z.string(), timeMs: instant }).nullable(),
  /** Creates that were begun and are not known to have succeeded. Each may yet bring a machine, until `lateUntilMs`. */
  openCreates: whole,
  lateUntilMs: instant,
  created: z.object({ index: whole, timeMs: instant }).nullable(),
  /** When the provider last accepted its deletion. Only a listing from after that can confirm it. */
  deletedIndex: whole.nullable(),
  failure: z.object({ message: z.string(), count: whole, retryAtMs: instant }).nullable(),
  ...stamps,
});
export type Member = z.infer<typeof memberSchema>;

/** What a provider's last listing held that the log cannot account for. */
export const providerSchema = z.object({
  name: providerNameSchema,
  strayIds: z.array(id),
  error: z.string().nullable(),
  ...indexes,
});
export type Provider = z.infer<typeof providerSchema>;

/** It is being decommissioned. One member of the whole fleet is, at most. */
export function isOnItsWayOut({ phase }: Member): boolean {
  return phase === 'draining' || phase === 'releasing';
}

export function isFormer({ phase }: Member): boolean {
  return phase === 'released' || phase === 'reappeared';
}
