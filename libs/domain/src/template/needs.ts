// What a template can ask of the cluster, and what it is told.
import { z } from 'zod';
import { id, stamps, whole } from '../schema/fields.js';

/** Far above any path or name that exists. */
export const MAX_NEED_LENGTH = 1024;
/** For one task. A proxy that reads every service takes one for each. */
export const MAX_NEEDS = 1024;

export const needSchema = z.object({
  /** `key` and `keys` are Consul's, kept in variables. `variables` and `keys` go by prefix. */
  kind: z.enum(['variable', 'variables', 'key', 'keys', 'service', 'services']),
  name: z.string().max(MAX_NEED_LENGTH),
});
export type ClusterNeed = z.infer<typeof needSchema>;
/** A file is the agent's to read. */
export type Need = ClusterNeed | { readonly kind: 'file'; readonly name: string };

const pairs = z.array(z.tuple([z.string(), z.string()]));
const heading = z.object({ namespace: id, path: id, ...stamps });
export type VariableHeading = z.infer<typeof heading>;

const copy = z.object({
  id,
  name: z.string(),
  jobId: id,
  allocId: id,
  nodeId: id,
  nodeName: z.string(),
  nodeAddress: z.string(),
  datacenter: z.string(),
  address: z.string(),
  port: whole,
  tags: z.array(z.string()),
  passing: z.boolean(),
});
export type ServiceCopy = z.infer<typeof copy>;

export const findingSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('variable'), heading, items: pairs }),
  z.object({ kind: z.literal('variables'), headings: z.array(heading) }),
  z.object({ kind: z.literal('text'), text: z.string() }),
  z.object({ kind: z.literal('keys'), pairs }),
  z.object({ kind: z.literal('service'), copies: z.array(copy) }),
  z.object({
    kind: z.literal('services'),
    services: z.array(z.object({ name: z.string(), tags: z.array(z.string()) })),
  }),
  z.object({ kind: z.literal('absent') }),
  z.object({ kind: z.literal('forbidden'), reason: z.string() }),
  // It cannot be read now, which says nothing of whether it exists.
  z.object({ kind: z.literal('unavailable'), reason: z.string() }),
]);
export type Finding = z.infer<typeof findingSchema>;

export function needKey({ kind, name }: Need): string {
  return `${kind} ${name}`;
}
