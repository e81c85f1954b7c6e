import { parseJob, type GroupSpec, type JobSpec } from '#libs/domain';
import type { Random } from './random.js';

const SECOND = 1e9;
export const STATIC_PORT = 8080;
const IN_RACK = { LTarget: '${meta.rack}', Operand: '=', RTarget: 'r1' };
/** Every ten seconds, but only in a run's first minute, so that the cluster can come to rest. */
const CRON = '*/10 0 0 1 1 * 2030';

/** How a release behaves: well, never passing its checks, or exiting soon after it starts. */
export type Temper = 'good' | 'sick' | 'crashing';

export function temperOf(group: GroupSpec | undefined): Temper {
  const temper = group?.Tasks[0]?.Env.TEMPER;
  return temper === 'sick' || temper === 'crashing' ? temper : 'good';
}

function someOf<T>(random: Random, probability: number, value: T): T[] {
  return random.chance(probability) ? [value] : [];
}

function updateBlock(random: Random, system: boolean): object {
  const canary = random.chance(0.4) ? (system ? random.pick(25, 50) : random.between(1, 3)) : 0;
  return {
    MaxParallel: canary === 0 && random.chance(0.05) ? 0 : random.pick(1, 1, 2),
    HealthCheck: random.chance(0.06) ? 'manual' : 'task_states',
    MinHealthyTime: random.pick(0, 1, 6) * SECOND,
    HealthyDeadline: 10 * SECOND,
    ProgressDeadline: random.pick(0, 15, 15, 30, 30, 30) * SECOND,
    Canary: canary,
    AutoPromote: canary > 0 && random.chance(0.4),
    AutoRevert: random.chance(0.4),
  };
}

function rescheduleBlock(random: Random): object {
  const limited = {
    Unlimited: false,
    Attempts: random.between(0, 2),
    Interval: 3600 * SECOND,
    DelayFunction: 'constant',
  };
  const unlimited = {
    Unlimited: true,
    Attempts: 0,
    Interval: 0,
    DelayFunction: random.pick('exponential', 'fibonacci'),
  };
  return { Delay: 5 * SECOND, MaxDelay: 20 * SECOND, ...(random.chance(0.3) ? limited : unlimited) };
}

function randomGroup(random: Random, type: JobSpec['Type'], name: string): object {
  const service = type === 'service';
  const everywhere = type.startsWith('sys');
  const port = random.chance(0.15)
    ? { ReservedPorts: [{ Label: 'p', Value: STATIC_PORT }] }
    : { DynamicPorts: [{ Label: 'p' }] };
  const reconcile = random.pick('best_score', 'keep_original', 'keep_replacement', 'longest_running');
  const migrate = {
    MaxParallel: random.pick(1, 1, 2),
    MinHealthyTime: random.pick(0, 1, 6) * SECOND,
    HealthyDeadline: 10 * SECOND,
  };
  return {
    Name: name,
    Count: everywhere ? 1 : random.pick(1, 1, 2, 3, 3, 4),
    Meta: service && random.chance(0.35) ? { drover_surge: random.pick('1', '1', '2') } : {},
    Constraints: service ? someOf(random, 0.15, { Operand: 'distinct_hosts' }) : [],
    Spreads: service ? someOf(random, 0.3, { Attribute: '${meta.rack}', Weight: 50 }) : [],
    Affinities: everywhere ? [] : someOf(random, 0.15, { ...IN_RACK, Weight: random.pick(-80, 30, 80) }),
    EphemeralDisk: { Sticky: random.chance(0.1), Migrate: random.chance(0.1) },
    Volumes: random.chance(0.08) ? { data: { Source: 'data', AccessMode: 'single-node-single-writer' } } : {},
    Networks: someOf(random, 0.6, port),
    Update: type.endsWith('batch') ? null : updateBlock(random, !service),
    Migrate: service ? migrate : null,
    ReschedulePolicy: everywhere ? null : rescheduleBlock(random),
    Disconnect: random.chance(0.25)
      ? {
          ...(random.chance(0.85) ? { LostAfter: 20 * SECOND } : { StopOnClientAfter: 10 * SECOND }),
          Replace: random.chance(0.7),
          Reconcile: reconcile,
        }
      : null,
    Tasks: [
      {
        Name: 't',
        Driver: 'raw_exec',
        Config: { command: 'run' },
        Env: { RELEASE: random.id(), TEMPER: 'good' },
        Resources: { CPU: 100, MemoryMB: random.pick(100, 200, 400) },
      },
    ],
  };
}

export function randomJob(random: Random, namespace: string, id: string): JobSpec {
  const type = random.chance(0.6) ? 'service' : random.pick('system', 'system', 'batch', 'batch', 'sysbatch');
  const launching = random.pick({}, {}, { ParameterizedJob: {} }, { Periodic: { Spec: CRON, ProhibitOverlap: true } });
  const names = random.chance(0.2) ? ['a', 'b'] : ['a'];
  const job = {
    ID: id,
    Type: type,
    ...(type.endsWith('batch') && launching),
    Priority: random.pick(30, 50, 70),
    NodePool: random.chance(0.15) ? 'all' : 'default',
  };
  const TaskGroups = names.map((name) => randomGroup(random, type, name));
  const parsed = parseJob({ ...job, TaskGroups }, { region: 'global', namespace });
  if (!parsed.ok) throw new Error(`The simulator made an invalid job: ${parsed.errors.join('; ')}`);
  return parsed.spec;
}

type Edit = (spec: JobSpec, random: Random) => JobSpec;

function editGroups(edit: (group: GroupSpec, random: Random, spec: JobSpec) => Partial<GroupSpec>): Edit {
  return (spec, random) => ({
    ...spec,
    TaskGroups: spec.TaskGroups.map((group, at) =>
      at > 0 && random.chance(0.4) ? group : { ...group, ...edit(group, random, spec) },
    ),
  });
}

const release = editGroups(({ Tasks }, random) => {
  const Env = { RELEASE: random.id(), TEMPER: random.pick('good', 'good', 'good', 'good', 'sick', 'crashing') };
  return { Tasks: Tasks.map((task) => ({ ...task, Env })) };
});

const resize = editGroups((_, random, { Type }) => ({ Count: random.between(0, Type.startsWith('sys') ? 1 : 5) }));

const EDITS: readonly (readonly [number, Edit])[] = [
  [10, release],
  [2, resize],
  [2, (spec, random) => resize(release(spec, random), random)],
  [2, (spec, random) => ({ ...spec, Priority: random.between(1, 100) })],
  [2, (spec, random) => ({ ...spec, Datacenters: [...random.pick(['*'], ['dc1'], ['dc2'], ['dc1', 'dc2'])] })],
  [
    1,
    (spec, random) => ({
      ...spec,
      Constraints: someOf(random, 0.7, { LTarget: '${meta.rack}', Operand: '!=', RTarget: 'r0' }),
    }),
  ],
  [
    1,
    (spec) => ({
      ...spec,
      TaskGroups: spec.TaskGroups.slice(-1).map((group) => ({ ...group, Name: group.Name === 'a' ? 'c' : group.Name })),
    }),
  ],
  [1, (spec) => spec],
];

/** The job as its owner might submit it next. */
export function editedJob(random: Random, spec: JobSpec): JobSpec {
  return { ...(random.weighted(EDITS) ?? release)(spec, random), Stop: false };
}
