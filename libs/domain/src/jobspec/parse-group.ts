import { checkContainerNetworks } from '../driver/group-rules.js';
import { quote } from './format.js';
import { asksForSurge, mustStopFirst, SURGE_META_KEY } from './group.js';
import type { GroupInput, JobInput } from './input.js';
import { runsOnEveryNode, runsToCompletion } from './kinds.js';
import { MAX_COUNT, MAX_QUANTITY } from './limits.js';
import { checkName } from './names.js';
import { parseNetworks } from './parse-network.js';
import { parseAffinities, parseConstraints, parseSpreads, refusePreferences } from './parse-placement.js';
import { defaultRestart, parseDisconnect, parseReschedule, parseRestart } from './parse-recovery.js';
import { parseMigrate, parseUpdate } from './parse-rollout.js';
import { parseServices } from './parse-service.js';
import { parseTask } from './parse-task.js';
import { parseVolumes } from './parse-volumes.js';
import type { Report } from './report.js';
import type { GroupSpec, JobSpec } from './spec.js';
import { reportUnsupported } from './unsupported.js';

/** What a group takes from its job. */
export type GroupContext = Pick<JobSpec, 'Name' | 'Type'> & Pick<JobInput, 'Update' | 'Migrate' | 'Reschedule'>;

type Policies = Pick<GroupSpec, 'Update' | 'Migrate' | 'ReschedulePolicy'>;

/** Merges the job's blocks into the group's, field by field, and keeps those that the job's type has. */
function parsePolicies(group: GroupInput, job: GroupContext, report: Report): Policies {
  const update = { ...job.Update, ...group.Update };
  const migrate = { ...job.Migrate, ...group.Migrate };
  const reschedule = { ...job.Reschedule, ...group.ReschedulePolicy };

  function forbid(block: string, { MaxSurge: _warnedAbout, ...fields }: Record<string, unknown>): null {
    // Nomad stores a block of zeros where a type has none.
    if (Object.values(fields).some(Boolean)) report.refuse(`a ${job.Type} job cannot have ${block} block; remove it`);
    return null;
  }

  if (job.Type !== 'service' && (update.MaxSurge || migrate.MaxSurge || Number(group.Meta?.[SURGE_META_KEY]))) {
    report.warn(`surge is ignored on a ${job.Type} job; only a service starts a replacement first`);
  }
  return {
    Update: runsToCompletion(job.Type) ? forbid('an update', update) : parseUpdate(update, job.Type, report),
    Migrate: job.Type === 'service' ? parseMigrate(migrate, report) : forbid('a migrate', migrate),
    ReschedulePolicy: runsOnEveryNode(job.Type)
      ? forbid('a reschedule', reschedule)
      : parseReschedule(reschedule, job.Type, report),
  };
}

function parseMeta({ Meta = {} }: GroupInput, report: Report): GroupSpec['Meta'] {
  const surge = Meta[SURGE_META_KEY];
  if (surge !== undefined && !(/^\d+$/.test(surge) && Number(surge) <= MAX_COUNT)) {
    report.refuse(`meta ${SURGE_META_KEY} must be a whole number from 0 to ${MAX_COUNT}, not ${quote(surge)}`);
  }
  return Meta;
}

/** Someone who puts the key on a job or a task expects no outage, and would get one. */
export function warnOfStraySurge(meta: Record<string, string>, report: Report): void {
  if (Object.hasOwn(meta, SURGE_META_KEY))
    report.warn(`meta ${SURGE_META_KEY} has no effect here; put it in the group's meta`);
}

function parseSize(
  { Count, Scaling }: GroupInput,
  type: JobSpec['Type'],
  report: Report,
): Pick<GroupSpec, 'Count' | 'Scaling'> {
  const count = report.inRange('count', Count ?? Scaling?.Min ?? 1, 0, MAX_COUNT);
  if (runsOnEveryNode(type) && count > 1)
    report.refuse(`a ${type} job runs one copy on each node, so count cannot be ${count}`);
  if (!Scaling) return { Count: count, Scaling: null };

  reportUnsupported('scaling', Scaling, report);
  const { Min = count, Max = -1, Enabled = true } = Scaling;
  report.inRange('scaling min', Min, 0, MAX_COUNT);
  if (Max < 0) report.refuse('scaling needs a max of 0 or more');
  else if (Max < Min) report.refuse(`scaling max (${Max}) must not be less than min (${Min})`);
  else report.inRange('count, by the scaling block,', count, Min, Max);
  return { Count: count, Scaling: { Min, Max, Enabled } };
}

function checkWhole(group: GroupSpec, type: JobSpec['Type'], report: Report): void {
  if (group.Tasks.length === 0) report.refuse('a group needs at least one task');
  // Two names that differ only in case or in Unicode form would share a directory on some disks.
  report.distinct(
    'task name',
    group.Tasks.map((task) => task.Name.normalize().toLowerCase()),
  );
  for (const task of group.Tasks) warnOfStraySurge(task.Meta, report.within('task', task.Name));
  if (runsOnEveryNode(type)) for (const block of [group, ...group.Tasks]) refusePreferences(block, type, report);
  if (group.Tasks.filter((task) => task.Leader).length > 1) report.refuse('only one task may be the leader');
  if (group.Tasks.length > 0 && group.Tasks.every((task) => task.Lifecycle)) {
    report.warn('every task has a lifecycle block, so there is no main task to keep sidecars running');
  }
  const why = asksForSurge(group) && mustStopFirst(group);
  if (why) report.warn(`surge does not apply: with ${why}, a copy stops before its replacement starts`);
  else if (asksForSurge(group) && group.EphemeralDisk.Sticky) {
    report.warn('with surge, a replacement starts with an empty ephemeral_disk; set migrate = true to keep the data');
  }

  const services = [group, ...group.Tasks].flatMap((owner) => owner.Services);
  if (new Set(services.map((service) => service.Provider)).size > 1) {
    report.refuse('the services of a group must all have the same provider; the default is "consul"');
  }
  const maxParallel = group.Update?.MaxParallel ?? 0;
  if (group.Count > 1 && maxParallel > group.Count) {
    report.warn(
      `update max_parallel (${maxParallel}) is above count (${group.Count}), so an update may replace every copy at once`,
    );
  }
}

export function parseGroup(input: GroupInput, job: GroupContext, outer: Report): GroupSpec {
  const { Name = '', ShutdownDelay = 0, EphemeralDisk = {} } = input;
  const report = outer.within('group', Name);
  reportUnsupported('group', input, report);

  const diskMiB = report.inRange('ephemeral_disk size', EphemeralDisk.SizeMB ?? 300, 10, MAX_QUANTITY);
  const restart = parseRestart(input.RestartPolicy, defaultRestart(job.Type), report);
  const Networks = parseNetworks(input, report);
  const ports = Networks.flatMap((network) => [...network.ReservedPorts, ...network.DynamicPorts]);
  const volumes = parseVolumes(input, job.Type, report);
  const { Sticky = false, Migrate = false } = EphemeralDisk;
  const taskNames = (input.Tasks ?? []).map((task) => task.Name ?? '');
  const owner = { jobName: job.Name, groupName: Name, taskNames, portLabels: new Set(ports.map((port) => port.Label)) };
  const group: GroupSpec = {
    Name: checkName('name', Name, report),
    ...parseSize(input, job.Type, report),
    Meta: parseMeta(input, report),
    Constraints: parseConstraints(input.Constraints, 'group', report),
    Affinities: parseAffinities(input.Affinities, report),
    Spreads: parseSpreads(input.Spreads, report),
    Networks,
    Services: parseServices(input.Services, owner, report),
    Volumes: volumes,
    EphemeralDisk: { SizeMB: diskMiB, Sticky: Sticky || Migrate, Migrate },
    ShutdownDelay,
    RestartPolicy: restart,
    ...parsePolicies(input, job, report),
    Disconnect: parseDisconnect(input.Disconnect, report),
    Tasks: (input.Tasks ?? []).map((task) => parseTask(task, { ...owner, restart, diskMiB, volumes }, report)),
  };
  checkWhole(group, job.Type, report);
  checkContainerNetworks(group, report);
  return group;
}
