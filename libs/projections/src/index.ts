export { Database, type DatabaseLocation } from './database.js';
export { ProjectionMismatch, ProjectionUnavailable, TooManyReads } from './errors.js';
export type { HistoryReader, Place } from './history/history-reader.js';
export type { Revised, Revisions } from './history/lines.js';
export { Projection, type Reading } from './projection.js';
export type { Entry, Reader, Selection } from './reader.js';
export { registrationChanges } from './services.js';
export type { Scope, Table } from './tables.js';
export { Watches, type Seen } from './watches.js';
