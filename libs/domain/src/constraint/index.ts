export { describeConstraint, meetsConstraint } from './constraint.js';
export { matchesAny } from './glob.js';
export { resolveTarget, type NodeFacts } from './target.js';
export { excessMatching } from './job-patterns.js';
