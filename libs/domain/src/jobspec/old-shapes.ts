// Shapes that older releases of Nomad wrote, or that its server adds to a stored job, turned into today's.
import type { ConstraintInput, GroupInput, JobInput, TaskInput, UpdateInput } from './input.js';
import type { Report } from './report.js';

/** A stored job keeps only `MaxParallel` and `Stagger` at job level. Its zeros there mean "not set". */
export function upgradeJobUpdate(update: JobInput['Update']): UpdateInput | undefined {
  if (update?.HealthCheck !== '' || update.HealthyDeadline !== 0) return update;
  return Object.fromEntries(Object.entries(update).filter(([, value]) => value));
}

function upgradeDisconnect(group: GroupInput, report: Report): GroupInput['Disconnect'] {
  const renamed = [
    { value: group.MaxClientDisconnect, was: 'max_client_disconnect', now: 'lost_after' },
    { value: group.StopAfterClientDisconnect, was: 'stop_after_client_disconnect', now: 'stop_on_client_after' },
    { value: group.PreventRescheduleOnLost, was: 'prevent_reschedule_on_lost', now: 'replace = false' },
  ].filter(({ value }) => value);
  for (const { was, now } of renamed) {
    const outcome = group.Disconnect
      ? 'the disconnect block overrides it'
      : `it was converted to ${now} in a disconnect block`;
    report.warn(`${was} is deprecated; ${outcome}`);
  }
  if (group.Disconnect || renamed.length === 0) return group.Disconnect;
  return {
    LostAfter: group.MaxClientDisconnect,
    StopOnClientAfter: group.StopAfterClientDisconnect,
    Replace: !group.PreventRescheduleOnLost,
  };
}

function upgradeNetworks({ Networks = [], Tasks = [] }: GroupInput, report: Report): GroupInput['Networks'] {
  const fromTasks = Tasks.flatMap(({ Name = '', Resources }) => {
    const networks = Resources?.Networks ?? [];
    if (networks.length > 0)
      report.within('task', Name).warn('network in resources is deprecated; it was moved to the group');
    return networks;
  });
  // Each task once had labels of its own.
  const labels = fromTasks
    .flatMap(({ ReservedPorts = [], DynamicPorts = [] }) => [...ReservedPorts, ...DynamicPorts])
    .map((port) => port.Label);
  if (new Set(labels).size < labels.length)
    report.refuse('the tasks of a group share its ports; declare them in one network block on the group');
  return [...Networks, ...fromTasks];
}

/** Nomad adds this constraint for a Consul service. Drover registers such a service itself, on any node. */
function dropConsulConstraint({ Constraints = [] }: GroupInput | TaskInput, report: Report): ConstraintInput[] {
  const kept = Constraints.filter(
    ({ LTarget, Operand }) => LTarget !== '${attr.consul.version}' || Operand !== 'semver',
  );
  if (kept.length < Constraints.length) {
    report.warn('the constraint on ${attr.consul.version} is ignored; Drover registers services without Consul');
  }
  return kept;
}

export function upgradeGroup(group: GroupInput, report: Report): GroupInput {
  return {
    ...group,
    Disconnect: upgradeDisconnect(group, report),
    Networks: upgradeNetworks(group, report),
    Constraints: dropConsulConstraint(group, report),
    Tasks: group.Tasks?.map((task) => ({ ...task, Constraints: dropConsulConstraint(task, report) })),
  };
}
