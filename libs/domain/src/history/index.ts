export { chainOf, type Chain, type Dated, type Decisions } from './chain.js';
export { entriesOf, type Entry as HistoryEntry } from './entries.js';
export { Scene } from './scene.js';
export { decodeProjected, encodeProjected, type ProjectedValues, type Registration } from './stored.js';
export { jobIdPrefix, nodeNamePrefix, rowSubject, type Subject } from './subjects.js';
export { WRITE_TYPES, type KeptTable } from './writes.js';
