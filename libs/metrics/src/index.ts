export type { Gauge } from './gauge.js';
export { Metrics, PROMETHEUS_CONTENT_TYPE } from './metrics.js';
