import { z } from 'zod';
import { id, indexes, labels } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

export const DEFAULT_NAMESPACE = 'default';

const poolRules = z.object({
  /** The pool of a job that names none. It is always allowed. */
  default: id,
  /** Names, in which `*` stands for any text. Null allows every pool that is not denied. */
  allowed: z.array(id).nullable(),
  denied: z.array(id),
});
export type PoolRules = z.infer<typeof poolRules>;

export const namespaceSettings = { name: id, description: z.string(), meta: labels, pools: poolRules.optional() };

export const namespaceSchema = z.object({ ...namespaceSettings, ...indexes });
export type Namespace = z.infer<typeof namespaceSchema>;

export const namespaceCommands = [
  record('ApplyNamespace', 1, namespaceSettings),
  record('DeleteNamespace', 1, { name: id }),
];
export const namespaceEvents = [
  record('NamespaceApplied', 1, namespaceSettings),
  record('NamespaceDeleted', 1, { name: id }),
];
export type NamespaceEvent = ValueOf<typeof namespaceEvents>;
export type NamespaceCommand = ValueOf<typeof namespaceCommands>;
