export type { ChangeScript, TemplateHost } from './host.js';
export { TaskTemplates } from './task-templates.js';
export { renderedSchema, type Rendered } from './rendered.js';
