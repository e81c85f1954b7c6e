export { startApi, type ApiOptions, type RunningApi } from './start.js';
