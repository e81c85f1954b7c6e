export { compileFilter, cutPage, each, Page, readPage, type Listed, type Present } from './page.js';
export { longestWaitMs, Reads } from './reads.js';
export { Writes, type Written } from './writes.js';
