export { decode, partOf, type Current } from './decode.js';
export { DecodeError, document, family, record, upcaster, type ValueOf } from './versioned.js';
