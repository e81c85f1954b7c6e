// The parts of the API's answers that the UI reads. Times that are numbers are in nanoseconds.

export type Labels = Readonly<Record<string, string>>;
export type Tally = Readonly<Record<string, number>>;

export interface JobName {
  readonly Namespace: string;
  readonly JobID: string;
}

export interface Amounts {
  readonly CPU: number;
  readonly MemoryMB: number;
}

export interface NodeStanding {
  readonly ID: string;
  readonly Name: string;
  readonly NodePool: string;
  readonly Datacenter: string;
  readonly Status: string;
  readonly Drain: boolean;
  readonly SchedulingEligibility: string;
}

export interface NodeUsage extends NodeStanding {
  readonly LastDrain: { readonly Status: string; readonly StartedAt: string } | null;
  readonly Capacity: Amounts & { readonly DiskMB: number };
  readonly Allocated: Amounts & { readonly DiskMB: number };
  readonly Jobs: readonly (JobName & { readonly Count: number })[];
}

export interface Node extends NodeStanding {
  readonly Address: string;
  readonly Version: string;
  readonly NodeClass: string;
  readonly MemberID: string;
  readonly Drivers: Readonly<Record<string, unknown>>;
  readonly Attributes: Labels;
  readonly Meta: Labels;
  readonly Resources: Amounts;
  readonly DrainStrategy: { readonly ForceDeadline: string | null } | null;
  readonly LastDrain: {
    readonly Status: string;
    readonly StartedAt: string;
    readonly UpdatedAt: string;
    readonly Meta: Labels;
  } | null;
}

export interface Pool {
  readonly Name: string;
  readonly Description: string;
  readonly Meta: Labels | null;
  readonly SchedulerConfiguration: { readonly SchedulerAlgorithm: string } | null;
}

export type GroupSummary = Readonly<
  Record<'Queued' | 'Starting' | 'Running' | 'Failed' | 'Complete' | 'Lost' | 'Unknown', number>
>;

export interface JobSummary {
  readonly Summary: Readonly<Record<string, GroupSummary>>;
}

interface JobHeading {
  readonly ID: string;
  readonly Namespace: string;
  readonly ParentID: string;
  readonly Type: string;
  readonly Status: string;
  readonly Stop: boolean;
  readonly Priority: number;
  readonly NodePool: string;
  readonly SubmitTime: number;
}

export interface JobStub extends JobHeading {
  readonly JobSummary: JobSummary;
}

export interface TaskGroup {
  readonly Name: string;
  readonly Count: number;
  readonly Tasks: readonly { readonly Name: string; readonly Driver: string; readonly Resources?: Amounts }[];
}

export interface Job extends JobHeading {
  readonly Version: number;
  readonly Stable: boolean;
  readonly VersionTag: { readonly Name: string } | null;
  readonly Datacenters: readonly string[];
  readonly Periodic: object | null;
  readonly ParameterizedJob: object | null;
  readonly TaskGroups: readonly TaskGroup[];
}

export interface Submission {
  readonly Source: string;
  readonly Format: string;
  readonly Variables: string;
  readonly VariableFlags: Labels | null;
}

/** A job, a group, a task or a block within one. */
export interface Diff {
  readonly Type: 'Added' | 'Deleted' | 'Edited' | 'None';
  readonly Name?: string;
  readonly Annotations?: readonly string[] | null;
  readonly Fields: readonly FieldDiff[] | null;
  readonly Objects: readonly Diff[] | null;
  readonly TaskGroups?: readonly Diff[] | null;
  readonly Tasks?: readonly Diff[] | null;
}

export interface FieldDiff extends Pick<Diff, 'Type' | 'Name' | 'Annotations'> {
  readonly Old: string;
  readonly New: string;
}

export interface PlacementFailure {
  readonly NodesEvaluated: number;
  readonly NodesAvailable: Tally;
  readonly ConstraintFiltered: Tally;
  readonly DimensionExhausted: Tally;
  readonly CoalescedFailures: number;
}

export type PlacementFailures = Readonly<Record<string, PlacementFailure>>;

export interface Plan {
  readonly JobModifyIndex: number;
  readonly Diff: Diff;
  readonly Annotations: { readonly DesiredTGUpdates: Readonly<Record<string, Tally>> };
  readonly FailedTGAllocs: PlacementFailures | null;
  readonly Warnings: string;
}

export interface Evaluation extends JobName {
  readonly ID: string;
  readonly Status: string;
  readonly StatusDescription: string;
  readonly TriggeredBy: string;
  readonly DeploymentID: string;
  readonly FailedTGAllocs: PlacementFailures | null;
  readonly CreateTime: number;
}

export interface TaskState {
  readonly State: string;
  readonly Failed: boolean;
  readonly Restarts: number;
  readonly Events: readonly { readonly Type: string; readonly Time: number; readonly DisplayMessage: string }[];
}

export interface AllocationStub extends JobName {
  readonly ID: string;
  readonly Name: string;
  readonly TaskGroup: string;
  readonly NodeID: string;
  readonly NodeName: string;
  readonly JobVersion: number;
  readonly ClientStatus: string;
  readonly DesiredStatus: string;
  readonly DesiredDescription: string;
  readonly DeploymentID: string;
  readonly DeploymentStatus: { readonly Healthy: boolean | null; readonly Canary: boolean } | null;
  readonly PreviousAllocation: string;
  readonly NextAllocation: string;
  readonly TaskStates: Readonly<Record<string, TaskState>> | null;
  readonly CreateTime: number;
}

export interface Allocation extends AllocationStub {
  readonly Job: Job;
  readonly Resources: Amounts;
  readonly AllocatedResources: {
    readonly Shared: { readonly Ports: readonly { Label: string; Value: number; HostIP: string }[] };
  };
}

export interface DeploymentGroup {
  readonly AutoRevert: boolean;
  readonly Promoted: boolean;
  readonly DesiredTotal: number;
  readonly DesiredCanaries: number;
  readonly PlacedCanaries: readonly string[] | null;
  readonly PlacedAllocs: number;
  readonly HealthyAllocs: number;
  readonly UnhealthyAllocs: number;
  readonly RequireProgressBy: string | null;
}

export interface Deployment extends JobName {
  readonly ID: string;
  readonly JobVersion: number;
  readonly Status: string;
  readonly StatusDescription: string;
  readonly TaskGroups: Readonly<Record<string, DeploymentGroup>>;
  readonly CreateTime: number;
}

export interface Remaining extends JobName {
  readonly AllocID: string;
  readonly TaskGroup: string;
  readonly Reason: string;
}

export interface Move extends Remaining {
  readonly NodeID: string;
  readonly TargetNodeID: string | null;
  readonly Outage: boolean;
}

export interface Preview {
  readonly Safe: boolean;
  readonly Moves: readonly Move[];
  readonly Stops: readonly Remaining[];
}

export interface Progress {
  readonly Status: string;
  readonly Remaining: readonly Remaining[];
}

export interface DrainOperation {
  readonly ID: string;
  readonly Status: string;
  readonly Selection: string;
  readonly MaxNodes: number;
  readonly Meta: Labels;
  readonly Nodes: readonly (Progress & { readonly NodeID: string })[];
}

export interface GroupAvailability extends JobName {
  readonly TaskGroup: string;
  readonly Count: number | null;
  readonly Samples: readonly { readonly Time: string; readonly Available: number; readonly Unproven: number }[];
}

export interface Availability {
  readonly StartedAt: string;
  readonly EndedAt: string | null;
  readonly Until: string;
  readonly Groups: readonly GroupAvailability[];
  readonly Truncated: boolean;
}

export interface HistoryEntry {
  readonly Index: number;
  readonly Time: string;
  readonly Type: string;
  readonly Actor: string;
  readonly Cause: string;
  readonly Summary: string;
}

export interface ManagedPool {
  readonly Name: string;
  readonly Status: string;
  readonly Desired: number;
  readonly Reason: string;
  readonly Members: readonly Readonly<Record<'ID' | 'NodeID' | 'Status' | 'Reason', string>>[];
}

export interface Fleet {
  readonly Spec: { Joins?: string; NodePools?: readonly { Name: string; Joins?: string }[] } | null;
  readonly Converged: boolean;
  readonly Pools: readonly ManagedPool[];
  readonly Strays: readonly Readonly<Record<'ID' | 'Provider' | 'Reason', string>>[];
  readonly ProviderErrors: Labels;
}

export interface Replication {
  readonly Region: string;
  readonly AuthoritativeRegion: string;
  readonly CaughtUp: boolean;
  readonly LagMs: number;
  readonly LastContact: string | null;
  readonly Error: string;
  readonly DeferredDeletions: readonly Readonly<Record<'Kind' | 'Name' | 'Reason', string>>[];
}

export interface Token {
  readonly AccessorID: string;
  readonly Name: string;
  readonly Type: string;
  readonly Policies: readonly string[] | null;
  readonly Roles?: readonly { readonly Name: string }[] | null;
  readonly ExpirationTime?: string | null;
}

export interface Variable {
  readonly Namespace: string;
  readonly Path: string;
  readonly ModifyTime: number;
  readonly Items?: Labels;
}

export interface FleetPlan {
  readonly Safe: boolean;
  readonly Objections: readonly string[];
  readonly Pools: readonly ({ readonly Name: string } & Readonly<
    Record<'Keep' | 'Add' | 'Replace' | 'Remove', number>
  >)[];
}
