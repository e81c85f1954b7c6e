// What the commands read of the objects that several of them share. Times and durations that are numbers are in ns.

export type Labels = Readonly<Record<string, string>>;
export type ByName<Value> = Readonly<Record<string, Value>>;

export interface Written {
  /** Empty if nothing had to be scheduled. */
  readonly EvalID: string;
  readonly Warnings?: string;
}

export interface NodeStub {
  readonly ID: string;
  readonly Name: string;
  readonly Address: string;
  readonly Datacenter: string;
  readonly NodeClass: string;
  readonly NodePool: string;
  readonly Version: string;
  readonly Status: string;
  readonly Drain: boolean;
  readonly SchedulingEligibility: string;
  /** With `?resources`. */
  readonly NodeResources?: Capacity;
  readonly ReservedResources?: Capacity;
}

export interface Capacity {
  readonly Cpu: { readonly CpuShares: number };
  readonly Memory: { readonly MemoryMB: number };
}

export type GroupSummary = Readonly<
  Record<'Queued' | 'Starting' | 'Running' | 'Failed' | 'Complete' | 'Lost' | 'Unknown', number>
>;

export interface JobStub {
  readonly ID: string;
  readonly ParentID: string;
  readonly Namespace: string;
  readonly NodePool: string;
  readonly Type: string;
  readonly Priority: number;
  readonly Status: string;
  readonly Stop: boolean;
  readonly Periodic: boolean;
  readonly ParameterizedJob: boolean;
  readonly SubmitTime: number;
  readonly JobSummary: { readonly Summary: ByName<GroupSummary> };
}

export interface Job extends Omit<JobStub, 'Periodic' | 'ParameterizedJob' | 'JobSummary'> {
  readonly Name: string;
  readonly Version: number;
  readonly Stable: boolean;
  readonly VersionTag: { readonly Name: string } | null;
  readonly JobModifyIndex: number;
  readonly Datacenters: readonly string[];
  readonly Periodic: { readonly Spec?: string; readonly Specs?: readonly string[] | null } | null;
  readonly ParameterizedJob: object | null;
  readonly TaskGroups: readonly Group[];
}

export interface Group {
  readonly Name: string;
  readonly Count: number;
  readonly Update?: { readonly HealthCheck: string; readonly MinHealthyTime: number } | null;
  readonly Tasks: readonly { readonly Name: string; readonly Lifecycle?: object | null }[];
}

export interface TaskState {
  readonly State: string;
  readonly Failed: boolean;
  readonly Restarts: number;
  readonly StartedAt: string | null;
  readonly Events: readonly { readonly Type: string; readonly Time: number; readonly DisplayMessage: string }[];
}

export interface AllocStub {
  readonly ID: string;
  readonly Name: string;
  readonly Namespace: string;
  readonly NodeID: string;
  readonly NodeName: string;
  readonly JobID: string;
  readonly JobType: string;
  readonly JobVersion: number;
  readonly TaskGroup: string;
  readonly DesiredStatus: string;
  readonly DesiredDescription: string;
  readonly DesiredTransition: { readonly Migrate: boolean | null };
  readonly ClientStatus: string;
  readonly ClientDescription: string;
  readonly TaskStates: ByName<TaskState> | null;
  readonly DeploymentID: string;
  readonly DeploymentStatus: { readonly Healthy: boolean | null; readonly Canary: boolean } | null;
  readonly PreviousAllocation: string;
  readonly NextAllocation: string;
  readonly CreateIndex: number;
  readonly CreateTime: number;
  readonly ModifyTime: number;
  /** With `?resources`, and in a whole allocation. */
  readonly AllocatedResources?: {
    readonly Tasks: ByName<Capacity>;
    readonly Shared: { readonly Ports: readonly { Label: string; Value: number; To: number; HostIP: string }[] };
  };
}

export interface Alloc extends AllocStub {
  readonly Job: Job;
}

export interface GroupProgress {
  readonly Promoted: boolean;
  readonly AutoPromote: boolean;
  readonly DesiredTotal: number;
  readonly DesiredCanaries: number;
  readonly PlacedAllocs: number;
  readonly HealthyAllocs: number;
  readonly UnhealthyAllocs: number;
  readonly RequireProgressBy: string | null;
}

export interface Deployment {
  readonly ID: string;
  readonly Namespace: string;
  readonly JobID: string;
  readonly JobVersion: number;
  readonly Status: string;
  readonly StatusDescription: string;
  readonly TaskGroups: ByName<GroupProgress> | null;
  readonly CreateTime: number;
}

export type Counts = ByName<number> | null;

/** Why a group's allocations found no node. */
export interface PlacementFailure {
  readonly CoalescedFailures?: number;
  readonly NodesEvaluated?: number;
  readonly NodesAvailable?: Counts;
  readonly ClassFiltered?: Counts;
  readonly ConstraintFiltered?: Counts;
  readonly DimensionExhausted?: Counts;
}

export type PlacementFailures = ByName<PlacementFailure> | null;

export interface Evaluation {
  readonly ID: string;
  readonly Namespace: string;
  readonly JobID: string;
  readonly TriggeredBy: string;
  readonly Status: string;
  readonly StatusDescription?: string;
  readonly DeploymentID?: string;
  readonly BlockedEval?: string;
  readonly WaitUntil?: string | null;
  readonly FailedTGAllocs?: PlacementFailures;
  readonly CreateTime: number;
}

export interface Registration {
  readonly AllocID: string;
  readonly NodeID: string;
  readonly JobID: string;
  readonly Address: string;
  readonly Port: number;
  readonly Tags: readonly string[];
  readonly Passing: boolean;
}
