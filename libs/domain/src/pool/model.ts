import { z } from 'zod';
import { id, indexes, labels } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

export const DEFAULT_POOL = 'default';
/** Holds every node; no node joins it by name. */
export const ALL_POOL = 'all';

export const POOL_NAME = /^[a-zA-Z0-9_-]{1,128}$/;

export const poolSettings = {
  name: id,
  description: z.string(),
  meta: labels,
  /** Whether its jobs go to the fullest node or the emptiest. Unset, the region's setting holds. */
  algorithm: z.enum(['binpack', 'spread']).optional(),
  /** Whether its tasks may use up to their `memory_max`. Unset, the region's setting holds. */
  memoryOversubscription: z.boolean().optional(),
};
export type PoolSettings = z.infer<z.ZodObject<typeof poolSettings>>;

export const poolSchema = z.object({ ...poolSettings, ...indexes });
export type Pool = z.infer<typeof poolSchema>;

export const poolCommands = [record('ApplyPool', 1, poolSettings), record('DeletePool', 1, { name: id })];
export const poolEvents = [record('PoolApplied', 1, poolSettings), record('PoolDeleted', 1, { name: id })];
export type PoolEvent = ValueOf<typeof poolEvents>;
export type PoolCommand = ValueOf<typeof poolCommands>;

export function inPool(node: { readonly pool: string }, pool: string): boolean {
  return pool === ALL_POOL || node.pool === pool;
}

export function isBuiltInPool(name: string): boolean {
  return name === DEFAULT_POOL || name === ALL_POOL;
}
