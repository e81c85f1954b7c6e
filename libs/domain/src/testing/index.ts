export * from './cluster.js';
export * from './commands.js';
export * from './control-plane.js';
export * from './jobs.js';
export * from './fleet.js';
export * from './regions.js';
