export type { DriverContext } from '../task/environment.js';
export { processLaunch } from '../task/launch.js';
export * from './view.js';
