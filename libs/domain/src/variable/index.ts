// Templates are the readers of variables, and the library exports the two together.
export * from '../template/index.js';
export * from './model.js';
