// Job files.
export type { Files } from './functions/files.js';
export { parseJobFile, type JobFile, type JobFileOptions } from './job/parse-job-file.js';

// Any file in HCL or its JSON syntax: `readBody(parseHcl(source), schema)`, then `evaluate(expression, { budget })`.
export { standardFunctions } from './functions/index.js';
export { parseHcl, readAttributes, readBody, readOpenBody, requireAttribute, type Schema } from './hcl/body.js';
export { Budget } from './hcl/budget.js';
export { asBool, asEntries, asInteger, asItems, asString } from './hcl/convert.js';
export { asDurationNs } from './hcl/duration.js';
export { decodeFile, type DecodedFile } from './hcl/encoding.js';
export { HclError } from './hcl/errors.js';
export { evaluate, evaluateAs } from './hcl/evaluate.js';
export { MAX_SOURCE_BYTES, MAX_STEPS } from './hcl/limits.js';
export type { Scope } from './hcl/scope.js';
export { Source } from './hcl/source.js';
export type { Attribute, Block, Body, Content, Expression } from './hcl/syntax.js';
export { toJson, type Json, type JsonObject, type Value } from './hcl/value.js';
