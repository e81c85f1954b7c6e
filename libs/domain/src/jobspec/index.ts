export { needsReplacement, sameSpec } from './compare.js';
export { excessCount } from './count.js';
export { diffJobs, type JobDiff } from './diff.js';
export { nsToMs } from './duration.js';
export { formatErrors, formatWarnings } from './format.js';
export { groupOf, groupPorts, groupResources, surgeOf } from './group.js';
export { describeIssues, lenient } from './lenient.js';
export { parseJob } from './parse-job.js';
export { jobSpecSchema } from './spec.js';
export type {
  CheckSpec,
  Constraint,
  DisconnectSpec,
  GroupSpec,
  JobSpec,
  MigrateSpec,
  PortSpec,
  RescheduleSpec,
  RestartSpec,
  ServiceSpec,
  Spread,
  TaskSpec,
  UpdateSpec,
} from './spec.js';
