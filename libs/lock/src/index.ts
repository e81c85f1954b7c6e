export { lockDirectory, type Unlock } from './lock.js';
