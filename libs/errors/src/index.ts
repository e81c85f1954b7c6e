export { asError, codeOf, messageOf, nullIfMissing } from './thrown.js';
