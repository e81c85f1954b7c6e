export { listSome, refuseRaise } from './decide.js';
export * from './lookup.js';
export * from './model.js';
export * from './differences.js';
export * from './versions.js';
