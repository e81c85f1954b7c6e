import { z } from 'zod';
import { id, indexes, labels } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

export const DEFAULT_POOL = 'default';
/** Holds every node; no node joins it by name. */
export const ALL_POOL = 'all';

const settings = { name: id, description: z.string(), meta: labels };

export const poolSchema = z.object({ ...settings, ...indexes });
export type Pool = z.infer<typeof poolSchema>;

export const poolCommands = [record('ApplyPool', 1, settings), record('DeletePool', 1, { name: id })];
export const poolEvents = [record('PoolApplied', 1, settings), record('PoolDeleted', 1, { name: id })];
export type PoolEvent = ValueOf<typeof poolEvents>;
export type PoolCommand = ValueOf<typeof poolCommands>;

export function inPool(node: { readonly pool: string }, pool: string): boolean {
  return pool === ALL_POOL || node.pool === pool;
}
