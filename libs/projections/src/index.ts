export { Database, type DatabaseLocation } from './database.js';
export { ProjectionMismatch, ProjectionUnavailable, TooManyReads } from './errors.js';
export { Projection, type Reading } from './projection.js';
export type { Entry, Reader, Selection } from './reader.js';
export type { Registration } from './services.js';
export type { Scope, Table } from './tables.js';
export { Watches, type Seen } from './watches.js';
