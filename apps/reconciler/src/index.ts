export { startReconciler, type ReconcilerOptions } from './start.js';
