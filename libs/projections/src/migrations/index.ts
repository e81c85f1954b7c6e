import { CreateTables } from './create-tables.js';

/**
 * Oldest first. Rows are read back unchecked, so a release that changes the shape of a stored row adds a migration
 * that empties `drover_position`: the projector then rebuilds every table from the log, which upcasts.
 */
export const MIGRATIONS = [CreateTables];
export const MIGRATIONS_TABLE = 'drover_migrations';
