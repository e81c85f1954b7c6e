export { timeOfDayMs } from './time-of-day.js';
