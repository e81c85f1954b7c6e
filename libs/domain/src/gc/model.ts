import { z } from 'zod';
import { id } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

export const collectableSchema = z.enum([
  'allocations',
  'evaluations',
  'deployments',
  'jobs',
  'jobVersions',
  'nodes',
  'drainOperations',
  'rebalances',
  'members',
]);
export type Collectable = z.infer<typeof collectableSchema>;

export const gcCommands = [record('CollectGarbage', 1, {})];
export const gcEvents = [record('GarbageCollected', 1, { table: collectableSchema, keys: z.array(id) })];
export type GcEvent = ValueOf<typeof gcEvents>;
export type GcCommand = ValueOf<typeof gcCommands>;
