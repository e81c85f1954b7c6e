import type { Allocation } from '../allocation/model.js';
import { versionOf, versionsOf } from '../job/lookup.js';
import { jobKey } from '../job/model.js';
import { groupOf, type JobSpec } from '../jobspec/index.js';
import type { Command, CommandOf } from '../state/commands.js';
import type { State } from '../state/state.js';
import type { Authorizer } from './authorizer.js';
import type { NamespaceCapability } from './rules.js';

type Permission<Asked> = (acl: Authorizer, command: Asked, state: State) => boolean;

export function mayMountVolumes(acl: Authorizer, { TaskGroups }: JobSpec): boolean {
  return TaskGroups.flatMap(({ Volumes }) => Object.values(Volumes)).every(
    ({ Source, ReadOnly }) =>
      acl.hostVolume(Source, 'mount-readwrite') || (ReadOnly && acl.hostVolume(Source, 'mount-readonly')),
  );
}

/** A command in a `raw_exec` task runs on the node itself. Without a task's name, any of the group's may be meant. */
export function mayExec(acl: Authorizer, state: State, alloc: Allocation, task: string | undefined): boolean {
  const tasks = groupOf(versionOf(state, alloc).job.spec, alloc.group)?.Tasks ?? [];
  const isOnNode = tasks.some(({ Name, Driver }) => Driver === 'raw_exec' && (task ?? Name) === Name);
  return (
    acl.namespace(alloc.namespace, 'alloc-exec') && (!isOnNode || acl.namespace(alloc.namespace, 'alloc-node-exec'))
  );
}

function onJob(...wanted: NamespaceCapability[]): Permission<{ readonly namespace: string }> {
  return (acl, { namespace }) => acl.namespace(namespace, ...wanted);
}

function onDeployment(part: NamespaceCapability): Permission<{ readonly deploymentId: string }> {
  return (acl, { deploymentId }, state) => {
    const deployment = state.deployments.get(deploymentId);
    return deployment !== undefined && acl.namespace(deployment.namespace, 'submit-job', part);
  };
}

const writesNodes = (acl: Authorizer): boolean => acl.area('node', 'write');
const writesOperator = (acl: Authorizer): boolean => acl.area('operator', 'write');
const writesVariable: Permission<{ readonly namespace: string; readonly path: string }> = (acl, { namespace, path }) =>
  acl.variable(namespace, path, 'write');

/** What each command needs. One that is not here needs a management token. */
const PERMISSIONS: { readonly [Type in Command['type']]?: Permission<CommandOf<Type>> } = {
  RegisterJob: (acl, { job: { spec } }) =>
    acl.namespace(spec.Namespace, 'submit-job', 'register-job') && mayMountVolumes(acl, spec),
  RevertJob(acl, command, state): boolean {
    const job = state.jobs.get(jobKey(command));
    const target = job && versionsOf(state, job).find(({ version }) => version === command.version);
    return (
      acl.namespace(command.namespace, 'submit-job', 'revert-job') && (!target || mayMountVolumes(acl, target.job.spec))
    );
  },
  StopJob: (acl, { namespace, purge }) =>
    acl.namespace(namespace, 'submit-job', 'purge-job') || (!purge && acl.namespace(namespace, 'deregister-job')),
  ScaleJob: onJob('submit-job', 'scale-job'),
  SetJobStability: onJob('submit-job', 'stable-job'),
  TagJobVersion: onJob('submit-job', 'tag-job-version'),
  UntagJobVersion: onJob('submit-job', 'tag-job-version'),
  EvaluateJob: onJob('submit-job', 'evaluate-job'),
  DispatchJob: onJob('dispatch-job'),
  ForceLaunch: onJob('submit-job', 'dispatch-job', 'force-periodic-job'),

  StopAllocation(acl, { allocId }, state): boolean {
    const alloc = state.allocations.get(allocId);
    return alloc !== undefined && acl.namespace(alloc.namespace, 'alloc-lifecycle');
  },
  PromoteDeployment: onDeployment('promote-deployment'),
  FailDeployment: onDeployment('fail-deployment'),
  PauseDeployment: onDeployment('pause-deployment'),
  JudgeAllocations: onDeployment('set-alloc-health-deployment'),

  PutVariable: writesVariable,
  RenewVariableLock: writesVariable,
  ReleaseVariableLock: writesVariable,
  DeleteVariable: (acl, { namespace, path }) => acl.variable(namespace, path, 'destroy'),

  SetDrain: writesNodes,
  CancelDrain: writesNodes,
  StartDrainOperation: writesNodes,
  CancelDrainOperation: writesNodes,
  StartRebalance: writesNodes,
  CancelRebalance: writesNodes,
  SetEligibility: writesNodes,
  EvaluateNode: writesNodes,
  PurgeNode: writesNodes,
  SetNodeMeta: writesNodes,
  RegisterForeignNode: writesNodes,
  ReviveForeignNode: writesNodes,
  ReportForeignAllocations: writesNodes,

  ApplyPool: (acl, { name }) => acl.pool(name, 'write'),
  DeletePool: (acl, { name }) => acl.pool(name, 'delete'),
  ApplyFleet: (acl) => writesOperator(acl) && writesNodes(acl),
  ConfigureScheduler: writesOperator,
  BeginUpgrade: writesOperator,
  RecordUpgradeSnapshot: writesOperator,
};

/** Judges a write by what it would really touch, wherever its request named that. */
export function mayCommand<Type extends Command['type']>(
  acl: Authorizer,
  state: State,
  command: CommandOf<Type> & { type: Type },
): boolean {
  return acl.isManagement || (PERMISSIONS[command.type as Type]?.(acl, command, state) ?? false);
}

/** A node shows its last drain's token, also once that is gone, so the command carries it. */
export function signedBy(accessorId: string | undefined, command: Command): Command {
  switch (command.type) {
    case 'SetDrain':
    case 'CancelDrain':
    case 'StartDrainOperation':
    case 'CancelDrainOperation':
      return accessorId === undefined ? command : { ...command, accessorId };
    default:
      return command;
  }
}
