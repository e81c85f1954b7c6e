export * from './model.js';
export { parseNode, type ParsedNode } from './parse-node.js';
