export type { Grant, GrantedNetwork } from '../allocation/imported.js';
export { taskStatesOf } from '../allocation/upcast-tasks.js';
export { Fields } from './fields.js';
export { awaitsStart, importedShapes, isFreshImport, type ImportedShape } from './lookup.js';
export * from './model.js';
export { parseNode, type ParsedNode } from './parse-node.js';
export { IMPORT_LISTS, importSchema, parseImport, type ImportList, type ImportRequest } from './request.js';
export { importBatches, previewImport, verdictsOf, type Batch, type Verdict } from './run.js';
