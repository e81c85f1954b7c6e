import { CreateTables } from './create-tables.js';

/**
 * Oldest first. A new version of a row needs none, since rows are upcast as they are read. A migration that empties
 * `drover_position` has every table rebuilt from the log, and one that empties `drover_history_position` only history.
 */
export const MIGRATIONS = [CreateTables];
export const MIGRATIONS_TABLE = 'drover_migrations';
