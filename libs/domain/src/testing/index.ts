export * from './cluster.js';
export * from './commands.js';
export * from './control-plane.js';
export * from './jobs.js';
