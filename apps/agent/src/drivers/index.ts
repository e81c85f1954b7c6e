export { ownerOf, type Account } from './accounts.js';
export * from './driver.js';
export { adoptRun, Drivers, tearDownNetwork } from './drivers.js';
export { runHandleSchema, type RunHandle } from './handle.js';
