export * from './constraint/index.js';
export { FilterError, parseFilter, type Filter } from './filter/index.js';
export * from './jobspec/index.js';

export * from './schema/index.js';

export { follow, type Applied } from './log/follow.js';
export * from './log/messages.js';
export * from './log/records.js';
export * from './log/requests.js';
export * from './log/time.js';

export type { Command, CommandOf } from './state/commands.js';
export { decide } from './state/decide.js';
export type { Decision, Inputs } from './state/draft.js';
export type { DomainEvent, EventOf } from './state/events.js';
export { evolve } from './state/evolve.js';
export { refuse, type Answer, type Refusal, type Result } from './state/result.js';
export * from './state/snapshot.js';
export { State, type Change, type Position, type Rows, type TableName } from './state/state.js';

export * from './allocation/assignment.js';
export * from './allocation/discoverable.js';
export * from './allocation/discovery.js';
export * from './allocation/model.js';
export * from './allocation/report.js';
export { foldReports } from './allocation/report-run.js';
export * from './budget/availability.js';
export * from './deployment/model.js';
export { deploymentStatus, type DeploymentStatus, type GroupStatus } from './deployment/status.js';
export * from './drain/model.js';
export { previewDrain, type DrainPreview, type PreviewedMove } from './drain/preview.js';
export { drainProgress, type Remaining } from './drain/progress.js';
export { type Evaluation, type GroupChanges, type PlacementFailure, type Trigger } from './evaluation/model.js';
export * from './job/lookup.js';
export * from './job/model.js';
export { planJob, type JobPlan } from './job/plan.js';
export { jobSummary, type GroupSummary, type JobSummary } from './job/summary.js';
export { DEFAULT_NAMESPACE, type Namespace, type PoolRules } from './namespace/model.js';
export { defaultPoolOf } from './namespace/pools.js';
export { changeMeta, effectiveMeta, metaChangesSchema, type MetaChanges } from './node/meta.js';
export * from './node/model.js';
export { ALL_POOL, DEFAULT_POOL, inPool, type Pool } from './pool/model.js';
export type { Rebalance, RebalanceMove } from './rebalance/model.js';
export { previewRebalance, rebalanceProgress } from './rebalance/preview.js';
export type { Resources } from './resources/resources.js';
export * from './driver/index.js';
export * from './task/index.js';

export * from './acl/index.js';
export * from './format/index.js';
export * from './history/index.js';
export * from './import/index.js';
export * from './inbox/index.js';
export type { Scheduler, SchedulerSettings } from './scheduler/model.js';
export { oversubscribesIn, schedulerOf } from './scheduler/settings.js';
export * from './template/index.js';
export * from './variable/index.js';

export { planFleet, type FleetPlan, type PoolPlan } from './fleet/plan.js';
export { fleetSpecSchema, parseFleet } from './fleet/spec.js';
export * from './fleet/status.js';
export { providerNameSchema, type Declaration, type Member, type ProviderName, type Shape } from './fleet/model.js';
export { authorityOf } from './region/authority.js';
export { deferredDeletions } from './region/decide.js';
export * from './region/feed.js';
export { isBuiltIn, type Authority, type FeedPosition, type Shared } from './region/model.js';
export { usageOf } from './region/usage.js';

// For the writer, the drainer and the provisioner.
export { awaitsListing, dueCalls, type DueCall } from './fleet/calls.js';
export { refuseUnforced, wouldChange } from './fleet/decide.js';
export { joinAddressesOf } from './fleet/pools.js';
export { declareAuthority } from './region/authority.js';
export { StalledServices } from './drain/stalled.js';
export { concernsDrainer, isAnythingMoving, proposeDrainSteps } from './drain/steps.js';
export type { DrainStep } from './drain/commands.js';
export type { Cause } from './evaluation/model.js';
export { collectGarbage } from './gc/decide.js';
export { Liveness, RECONNECT_PERIOD_MS } from './node/liveness.js';
export { judgeSilence } from './node/silence.js';
export { affectedJobs, allJobKeys, ROUTINE } from './reconcile/affected.js';
export { park, reconcile } from './reconcile/job.js';
export { FOUNDING } from './state/found.js';
