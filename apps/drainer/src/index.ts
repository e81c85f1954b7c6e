export { startDrainer, type DrainerOptions } from './start.js';
