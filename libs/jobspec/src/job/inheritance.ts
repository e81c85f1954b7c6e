import type { Json, JsonObject } from '../hcl/value.js';
import { migrate, reschedule, restart, update } from './policies.js';
import { HOUR_NS, MINUTE_NS, SECOND_NS, blank, isObject, objectsIn, textIn } from './table.js';

const MIGRATE = {
  MaxParallel: 1,
  HealthCheck: 'checks',
  MinHealthyTime: 10 * SECOND_NS,
  HealthyDeadline: 5 * MINUTE_NS,
};

const LONG_RUNNING_RESTART = {
  Interval: 30 * MINUTE_NS,
  Attempts: 2,
  Delay: 15 * SECOND_NS,
  Mode: 'fail',
  RenderTemplates: false,
};
const BATCH_RESTART = { ...LONG_RUNNING_RESTART, Interval: 24 * HOUR_NS, Attempts: 3 };

const NO_RESCHEDULE = { Attempts: 0, Interval: 0, Delay: 0, DelayFunction: '', MaxDelay: 0, Unlimited: false };
const RESCHEDULE = new Map<string, JsonObject>([
  [
    'service',
    { ...NO_RESCHEDULE, Delay: 30 * SECOND_NS, DelayFunction: 'exponential', MaxDelay: HOUR_NS, Unlimited: true },
  ],
  ['batch', { ...NO_RESCHEDULE, Attempts: 1, Interval: 24 * HOUR_NS, Delay: 5 * SECOND_NS, DelayFunction: 'constant' }],
]);

const POLICY_KEYS = [...new Set([update, migrate, reschedule, restart].flatMap(({ fields }) => Object.keys(fields)))];

/** Later layers win where they are set. Null if there is no layer. */
function layered(...layers: (Json | undefined)[]): JsonObject | null {
  const present = layers.filter(isObject);
  if (present.length === 0) return null;
  const set = POLICY_KEYS.map(
    (key) => [key, present.map((layer) => layer[key]).reduce((below, own) => own ?? below ?? own)] as const,
  );
  return Object.fromEntries(set.flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])));
}

function nameServices({ Services }: JsonObject, ...path: JsonObject[]): void {
  // Concatenation shares the names' memory, where a join would copy them for every service.
  const name = path.map(({ Name }) => textIn(Name)).reduce((joined, part) => `${joined}-${part}`);
  for (const service of objectsIn(Services)) service.Name ||= name;
}

function inheritInGroup(group: JsonObject, job: JsonObject, type: string): void {
  const [scaling] = objectsIn(group.Scaling);
  group.Count ??= scaling?.Min ?? 1;
  if (scaling) scaling.Min ??= group.Count;

  const rollout = layered(job.Update, group.Update);
  group.Update = Object.values(rollout ?? {}).some(Boolean) ? rollout : null;
  const migration = layered(job.Migrate, group.Migrate);
  group.Migrate = migration || type === 'service' ? layered(MIGRATE, migration) : null;
  const rescheduling = layered(job.Reschedule, group.ReschedulePolicy);
  const staysPut = !rescheduling && (type === 'system' || type === 'sysbatch');
  group.ReschedulePolicy = staysPut ? null : layered(RESCHEDULE.get(type) ?? NO_RESCHEDULE, rescheduling);
  const restarts = type === 'service' || type === 'system' ? LONG_RUNNING_RESTART : BATCH_RESTART;
  group.RestartPolicy = layered(restarts, group.RestartPolicy);

  nameServices(group, job, group);
  for (const task of objectsIn(group.Tasks)) {
    task.RestartPolicy = layered(group.RestartPolicy, task.RestartPolicy);
    nameServices(task, job, group, task);
  }
}

/** The part of canonicalizing that depends on the job's type, or flows from a job to its groups and tasks. */
export function inheritPolicies(job: JsonObject): void {
  const type = textIn((job.Type ??= 'service'));
  job.Name ??= job.ID ?? '';
  if (type === 'service' || type === 'system') job.Update ??= blank(update);
  if (isObject(job.Update)) {
    for (const [key, { canonical }] of Object.entries(update.fields)) {
      if (canonical !== undefined) job.Update[key] ??= canonical;
    }
  }
  for (const group of objectsIn(job.TaskGroups)) inheritInGroup(group, job, type);
}
