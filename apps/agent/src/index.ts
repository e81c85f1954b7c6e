export type { AgentOptions } from './options.js';
export { startAgent, type RunningAgent } from './start-agent.js';
export { stopAllTasks } from './stop-all-tasks.js';
