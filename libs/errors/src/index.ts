export { allDone } from './all-done.js';
export { asError, codeOf, messageOf, nullIfMissing } from './thrown.js';
