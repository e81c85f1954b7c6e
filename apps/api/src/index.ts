export type { ApiOptions } from './options.js';
export { startApi, type RunningApi } from './start.js';
