export * from './model.js';
export { consulKey, consulKeys, type Items } from './consul-keys.js';
export { decodeItems, encodeItems } from './items.js';
export { isAtOrUnder, mayReadVariable, problemWithVariablePath, type VariableReader } from './paths.js';
