export type { ChangeScript, TemplateHost } from './host.js';
export { TaskTemplates } from './task-templates.js';
