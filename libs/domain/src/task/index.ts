export { taskEnvironment, type AllocationContext, type TaskContext } from './environment.js';
export { judgeHealth, nextJudgementMs, type HealthProgress } from './health.js';
export { rawExecLaunch, type Launch } from './launch.js';
export { decideRestart, type Attempts, type RestartDecision } from './restart.js';
export { resolveServices, type ResolvedCheck, type ResolvedService } from './services.js';
export { allocationStatus, shutdownDelayMs, withTaskEvent } from './status.js';
