export { describeConstraint, meetsConstraint } from './constraint.js';
export { matchesDatacenter } from './datacenter.js';
export { resolveTarget, type NodeFacts } from './target.js';
