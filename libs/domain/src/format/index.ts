export { listSome, refuseRaise } from './decide.js';
export * from './lookup.js';
export * from './model.js';
