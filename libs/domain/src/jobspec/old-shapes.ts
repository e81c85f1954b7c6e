// How the shape of a job changed between Nomad's releases. Whatever is malformed is passed on for the parser to name.
import { Fields, type Json } from '../import/fields.js';
import { modernized, versionIn, type Change, type Lineage } from '../import/lineage.js';
import { moveNetworksToGroup } from './old-networks.js';
import { Report } from './report.js';

/** Where a job goes that does not say. A namespace given here wins over the job's. */
export interface Home {
  readonly namespace?: string;
  /** For a job that names no pool. */
  readonly defaultPoolOf?: (namespace: string) => string;
}

export interface JobContext extends Home {
  readonly report: Report;
}

type BlockChange = (block: Fields, report: Report) => Json | null;

function inGroups(change: BlockChange): Change<JobContext> {
  return (job, { report }) =>
    job.patchEach('TaskGroups', (group) => change(group, report.within('group', group.text('Name'))));
}

function inTasks(change: BlockChange): BlockChange {
  return (group, report) => group.patchEach('Tasks', (task) => change(task, report.within('task', task.text('Name'))));
}

function withoutResource(task: Fields, name: string): Json {
  return { Resources: task.object('Resources').with({ [name]: undefined }).json };
}

const addNamespace: Change<JobContext> = (job, { namespace }) =>
  (job.get('Namespace') ?? '') === '' ? { Namespace: namespace || 'default' } : null;

/** Since 0.9 a server writes the key even when it is null, so its absence dates a job that has no pool either. */
const addSpreads: Change<JobContext> = (job) =>
  job.mentions('Spreads') || job.has('NodePool') ? null : { Spreads: [] };

const dropIops: BlockChange = (task, report) => {
  if (!task.object('Resources').get('IOPS')) return null;
  report.warn('iops is ignored; disk bandwidth is not reserved');
  return withoutResource(task, 'IOPS');
};

const moveDiskToGroup: BlockChange = (group, report) => {
  const diskOf = (task: Fields): number => task.object('Resources').whole('DiskMB');
  const SizeMB = group.list('Tasks').reduce((sum, task) => sum + diskOf(task), 0);
  if (SizeMB === 0) return null;
  const overridden = group.has('EphemeralDisk');
  report.warn(
    `disk in resources is deprecated; ${overridden ? 'ephemeral_disk overrides it' : 'it became ephemeral_disk'}`,
  );
  return {
    ...group.patchEach('Tasks', (task) => (diskOf(task) > 0 ? withoutResource(task, 'DiskMB') : null)),
    ...(!overridden && { EphemeralDisk: { SizeMB } }),
  };
};

const addPool: Change<JobContext> = (job, { namespace, defaultPoolOf }) =>
  (job.get('NodePool') ?? '') === ''
    ? { NodePool: defaultPoolOf?.(namespace || job.text('Namespace')) || 'default' }
    : null;

const DISCONNECT_FIELDS = [
  { field: 'MaxClientDisconnect', was: 'max_client_disconnect', now: 'lost_after' },
  { field: 'StopAfterClientDisconnect', was: 'stop_after_client_disconnect', now: 'stop_on_client_after' },
  { field: 'PreventRescheduleOnLost', was: 'prevent_reschedule_on_lost', now: 'replace = false' },
];

const gatherDisconnect: BlockChange = (group, report) => {
  const used = DISCONNECT_FIELDS.filter(({ field }) => group.get(field));
  if (used.length === 0) return null;
  if (group.has('PreventRescheduleOnLost') && group.flag('PreventRescheduleOnLost') === undefined) {
    report.refuse('PreventRescheduleOnLost: expected true or false');
  }
  const explicit = group.get('Disconnect');
  for (const { was, now } of used) {
    const outcome = explicit ? 'the disconnect block overrides it' : `it was converted to ${now} in a disconnect block`;
    report.warn(`${was} is deprecated; ${outcome}`);
  }
  return {
    ...Object.fromEntries(used.map(({ field }) => [field, undefined])),
    Disconnect: explicit ?? {
      LostAfter: group.get('MaxClientDisconnect'),
      StopOnClientAfter: group.get('StopAfterClientDisconnect'),
      Replace: !group.flag('PreventRescheduleOnLost'),
    },
  };
};

/** A stored job keeps only `MaxParallel` and `Stagger` at job level. Its zeros there mean "not set". */
const dropUpdateZeros: Change<JobContext> = (job) => {
  const update = job.object('Update');
  if (update.get('HealthCheck') !== '' || update.get('HealthyDeadline') !== 0) return null;
  return { Update: Object.fromEntries(Object.entries(update.json).filter(([, value]) => value)) };
};

/** Nomad adds this constraint for a Consul service. Drover registers such a service itself, on any node. */
const dropConsulConstraint: BlockChange = (block, report) => {
  const all = block.list('Constraints');
  const kept = all.filter(
    (each) => each.get('LTarget') !== '${attr.consul.version}' || each.get('Operand') !== 'semver',
  );
  if (kept.length === all.length) return null;
  report.warn('the constraint on ${attr.consul.version} is ignored; Drover registers services without Consul');
  return { Constraints: kept.map(({ json }) => json) };
};

/** With one warning for the group, however many of its tasks have it. */
const dropFromTasks: BlockChange = (group, report) =>
  group.patchEach('Tasks', (task) => dropConsulConstraint(task, report));

const CNI_PLUGIN = /^\$\{attr\.plugins\.cni\.version\.(bridge|firewall|host-local|loopback|portmap)\}$/;

/** Whether Nomad's server added this constraint for something that the group uses. Drover's nodes need none of them. */
function isImplied(constraint: Fields, group: Fields): boolean {
  const [target, value] = [constraint.text('LTarget'), constraint.text('RTarget')];
  const tasks = group.list('Tasks');
  if (target === '${attr.os.signals}' && constraint.text('Operand') === 'set_contains') {
    const signals = tasks
      .flatMap((task) => [task.text('KillSignal'), ...task.list('Templates').map((each) => each.text('ChangeSignal'))])
      .map((signal) => signal.toUpperCase());
    return value.split(',').every((signal) => signal !== '' && signals.includes(signal.toUpperCase()));
  }
  if (CNI_PLUGIN.test(target)) return group.list('Networks').some((network) => network.text('Mode') === 'bridge');
  const rule = `${target} ${constraint.text('Operand')} ${value}`;
  if (rule !== '${attr.nomad.service_discovery} = true' && rule !== '${attr.nomad.version} semver >= 1.4.0')
    return false;
  return [group, ...tasks].some((owner) => owner.list('Services').some((each) => each.text('Provider') === 'nomad'));
}

/** So that a job from Nomad's API equals the file that it came from. */
const dropImpliedConstraints: BlockChange = (group) => {
  const all = group.list('Constraints');
  const kept = all.filter((constraint) => !isImplied(constraint, group));
  return kept.length === all.length ? null : { Constraints: kept.map(({ json }) => json) };
};

export const JOB_LINEAGE: Lineage<JobContext> = [
  [addNamespace, addSpreads, inGroups(inTasks(dropIops)), inGroups(moveDiskToGroup)], // 1: before 0.9
  [inGroups(moveNetworksToGroup)], // 2: 0.9 to 0.11
  [addPool], // 3: 0.12 to 1.5
  [inGroups(gatherDisconnect)], // 4: 1.6 and 1.7
  [dropUpdateZeros, inGroups(dropImpliedConstraints), inGroups(dropConsulConstraint), inGroups(dropFromTasks)], // 5: since 1.8
];

export function jobVersionOf(nomad: Json): number {
  return versionIn(JOB_LINEAGE, nomad, { report: new Report() });
}

/** A job of any release as the parser reads it. These are the steps that lift a stored one. */
export function upgradeJob(nomad: Json, home: Home, report: Report): Json {
  return modernized(JOB_LINEAGE, new Fields(nomad), { ...home, report }).json;
}
