export { chooseCopies } from './choose.js';
export { parseEnvFile } from './env-file.js';
export { MAX_TEXT_LENGTH as MAX_RENDERED_LENGTH } from './language/meter.js';
export type { Template } from './language/syntax.js';
export { findingSchema, MAX_NEEDS, needKey, needSchema } from './needs.js';
export type { ClusterNeed, Finding, Need, ServiceCopy, VariableHeading } from './needs.js';
export { compileTemplate, renderTemplate, templateProblems, type Rendering } from './render.js';
export type { World as TemplateWorld } from './sources.js';
