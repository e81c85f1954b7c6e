import { groupOf, groupPorts, SURGE_META_KEY } from './group.js';
import type { GroupSpec, JobSpec, TaskSpec } from './spec.js';

/** Deep equality of JSON values. Key order does not matter. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length &&
    entries.every(([key, value]) => Object.hasOwn(b, key) && sameJson(value, Reflect.get(b, key)))
  );
}

export function sameSpec(a: JobSpec, b: JobSpec): boolean {
  return sameJson(a, b);
}

/** What a running task was started with, and so cannot take on without being replaced. */
export function taskLaunch(job: JobSpec, group: GroupSpec, task: TaskSpec): unknown {
  // People add the surge key just before a drain to avoid an outage, so it must not cause one.
  const { [SURGE_META_KEY]: _surge, ...groupMeta } = group.Meta;
  return {
    driver: task.Driver,
    config: task.Config,
    user: task.User,
    lifecycle: task.Lifecycle,
    env: task.Env,
    files: [task.Templates, task.Artifacts, task.VolumeMounts, task.DispatchPayload, job.Payload],
    renderTemplates: task.RestartPolicy.RenderTemplates,
    meta: { ...job.Meta, ...groupMeta, ...task.Meta },
    resources: task.Resources,
    logsDisabled: task.LogConfig.Disabled,
  };
}

function groupLaunch(job: JobSpec, groupName: string): unknown {
  const group = groupOf(job, groupName);
  const network = group?.Networks[0];
  return (
    group && {
      disk: group.EphemeralDisk,
      volumes: group.Volumes,
      network: [network?.Mode ?? 'host', network?.Hostname ?? '', network?.DNS ?? null],
      ports: Object.fromEntries(groupPorts(group).map((port) => [port.label, port])),
      tasks: Object.fromEntries(group.Tasks.map((task) => [task.Name, taskLaunch(job, group, task)])),
    }
  );
}

// The scheduler asks once per allocation, and specs never change.
const verdicts = new WeakMap<JobSpec, WeakMap<JobSpec, Map<string, boolean>>>();

/** Whether the group's allocations must be replaced to go from one version to the other, wherever they run. */
export function needsReplacement(from: JobSpec, to: JobSpec, groupName: string): boolean {
  if (from === to) return false;
  let byTarget = verdicts.get(from);
  if (!byTarget) verdicts.set(from, (byTarget = new WeakMap()));
  let byGroup = byTarget.get(to);
  if (!byGroup) byTarget.set(to, (byGroup = new Map()));
  let verdict = byGroup.get(groupName);
  if (verdict === undefined) {
    verdict = !sameJson(groupLaunch(from, groupName), groupLaunch(to, groupName));
    byGroup.set(groupName, verdict);
  }
  return verdict;
}
