export { makeDirectory, syncDirectory, writeWhole } from './durable.js';
