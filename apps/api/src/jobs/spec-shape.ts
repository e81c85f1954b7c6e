// A stored job holds only what Drover acts on. Clients are given all of Nomad's fields, the rest with the values that mean "not set".
// `Object.assign`, since V8 is slow at adding fields after a spread.
import type { GroupSpec, JobSpec, ServiceSpec, TaskSpec } from '#libs/domain';
import { keyed, type Wire } from '../wire/values.js';

const UNSET_IN_JOB = {
  AllAtOnce: false,
  ConsulNamespace: '',
  Multiregion: null,
  NomadTokenID: '',
  UI: null,
  VaultNamespace: '',
};
const UNSET_IN_UPDATE = {
  HealthCheck: '',
  MinHealthyTime: 0,
  HealthyDeadline: 0,
  ProgressDeadline: 0,
  Canary: 0,
  AutoRevert: false,
  AutoPromote: false,
};
const UNSET_IN_GROUP = {
  Consul: null,
  MaxClientDisconnect: null,
  PreventRescheduleOnLost: false,
  StopAfterClientDisconnect: null,
};
const UNSET_IN_SCALING = { ID: '', Type: 'horizontal', Policy: null, CreateIndex: 0, ModifyIndex: 0 };
const UNSET_IN_VOLUME = { AttachmentMode: '', MountOptions: null };
const UNSET_IN_TASK = {
  Actions: null,
  CSIPluginConfig: null,
  Consul: null,
  Identities: null,
  Identity: null,
  Kind: '',
  ScalingPolicies: null,
  Schedule: null,
  Secrets: null,
  Vault: null,
};
const UNSET_IN_SERVICE = {
  CanaryMeta: null,
  Cluster: 'default',
  Connect: null,
  EnableTagOverride: false,
  Identity: null,
  Kind: '',
  Meta: null,
  TaggedAddresses: null,
  Weights: null,
};
const UNSET_IN_CHECK = {
  Expose: false,
  FailuresBeforeWarning: 0,
  GRPCService: '',
  GRPCUseTLS: false,
  InitialStatus: '',
  Notes: '',
};

/** Nomad's `Resources`, of a task or an allocation. */
export function resourcesShape(
  CPU: number,
  MemoryMB: number,
  MemoryMaxMB: number,
  DiskMB: number,
  Networks: Wire[] | null,
): Wire {
  return { CPU, Cores: 0, MemoryMB, MemoryMaxMB, DiskMB, IOPS: 0, Networks, Devices: null, NUMA: null, SecretsMB: 0 };
}

function serviceShape(service: ServiceSpec, { Namespace }: JobSpec): Wire {
  const Checks = service.Checks.map((check) => Object.assign({}, check, UNSET_IN_CHECK));
  return Object.assign({}, service, UNSET_IN_SERVICE, { Namespace, Checks });
}

function taskShape(task: TaskSpec, job: JobSpec): Wire {
  const { CPU, MemoryMB, MemoryMaxMB } = task.Resources;
  return Object.assign({}, task, UNSET_IN_TASK, {
    Resources: resourcesShape(CPU, MemoryMB, MemoryMaxMB, 0, null),
    Services: task.Services.map((service) => serviceShape(service, job)),
    Templates: task.Templates.map((template) => Object.assign({}, template, { VaultGrace: 0 })),
  });
}

export function groupShape(group: GroupSpec, job: JobSpec): Wire & { Tasks: Wire[] } {
  const Target = { Namespace: job.Namespace, Job: job.ID, Group: group.Name };
  return Object.assign({}, group, UNSET_IN_GROUP, {
    Scaling: group.Scaling && Object.assign({ Target }, group.Scaling, UNSET_IN_SCALING),
    Services: group.Services.map((service) => serviceShape(service, job)),
    Volumes: keyed(
      Object.entries(group.Volumes),
      ([name]) => name,
      ([, volume]) => Object.assign({}, volume, UNSET_IN_VOLUME),
    ),
    Tasks: group.Tasks.map((task) => taskShape(task, job)),
  });
}

/** Only the groups' blocks count. As in Nomad, the job's shows just their pace: here, the first group's. */
function updateShape({ TaskGroups: [first] }: JobSpec): Wire {
  return Object.assign(
    { MaxParallel: first?.Update?.MaxParallel ?? 0, Stagger: first?.Update?.Stagger ?? 0 },
    UNSET_IN_UPDATE,
  );
}

/** It is valid input too, and means the same job. */
export function specShape(job: JobSpec): Wire {
  return Object.assign({}, job, UNSET_IN_JOB, {
    Update: updateShape(job),
    TaskGroups: job.TaskGroups.map((group) => groupShape(group, job)),
  });
}
