export {
  compileFilter,
  cutPage,
  each,
  filtering,
  invalidToken,
  Page,
  Pager,
  readPage,
  type Listed,
  type Present,
} from './page.js';
export { longestWaitMs, Reads, type Json } from './reads.js';
export { Writes, type Written } from './writes.js';
