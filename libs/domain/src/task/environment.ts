import type { Assignment } from '../allocation/assignment.js';
import { allocationName } from '../allocation/model.js';
import type { NodeFacts } from '../constraint/index.js';
import { directoriesOf, insidePort, memoryLimitMiB } from '../driver/view.js';
import type { GroupSpec, JobSpec, TaskSpec } from '../jobspec/index.js';
import { asVariableName, interpolator, type Variables } from './interpolate.js';

export interface AllocationContext {
  readonly assignment: Pick<Assignment, 'allocId' | 'slot' | 'canary' | 'address' | 'ports'> &
    Partial<Pick<Assignment, 'oversubscribed'>>;
  readonly job: JobSpec;
  readonly group: GroupSpec;
  readonly node: NodeFacts;
  /** The allocation's own directory, which holds `alloc` and a directory per task. */
  readonly directory: string;
  /** The agent's environment. */
  readonly hostEnvironment: Readonly<Record<string, string | undefined>>;
}

export interface TaskContext extends AllocationContext {
  /** Absent for what belongs to the group, such as its services. */
  readonly task?: TaskSpec;
  /** From templates with `env = true`. */
  readonly templateEnvironment?: ReadonlyMap<string, string>;
  /** Gives the directories as the agent sees them, even for an isolated task: for where to put its files. */
  readonly hostPaths?: boolean;
}

export interface DriverContext extends TaskContext {
  readonly task: TaskSpec;
}

type Entry = readonly [name: string, value: string];

/** Drover's own settings, those of an orchestrator that runs the agent, and whatever is named like a credential. */
const WITHHELD = /^(DROVER|NOMAD)_|(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|APIKEY)S?(_|$)|(^|_)KEYS?(_|$)/i;

export function hostAndPort(address: string, port: number): string {
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}

/** What `${node.*}`, `${attr.*}` and `${meta.*}` stand for. */
export function nodeVariables({ node, job }: AllocationContext): Variables {
  return new Map([
    ['node.unique.id', node.id],
    ['node.unique.name', node.name],
    ['node.datacenter', node.datacenter],
    ['node.region', job.Region],
    ['node.class', node.nodeClass],
    ['node.pool', node.pool],
    ...Object.entries(node.attributes).map(([key, value]): Entry => [`attr.${key}`, value]),
    ...Object.entries(node.meta).map(([key, value]): Entry => [`meta.${key}`, value]),
  ]);
}

function inherited({ hostEnvironment, task }: TaskContext): Entry[] {
  if (task?.Driver === 'docker') return [];
  return Object.entries(hostEnvironment).flatMap(([name, value]): Entry[] =>
    value === undefined || WITHHELD.test(name) ? [] : [[name, value]],
  );
}

function identity(context: TaskContext): Entry[] {
  const { assignment, job, group, node } = context;
  const { allocId, slot } = assignment;
  return Object.entries({
    NOMAD_ALLOC_ID: allocId,
    NOMAD_SHORT_ALLOC_ID: allocId.slice(0, 8),
    NOMAD_ALLOC_NAME: allocationName({ jobId: job.ID, group: group.Name, slot }),
    NOMAD_ALLOC_INDEX: String(slot),
    NOMAD_ALLOC_DIR: directoriesOf(context).alloc,
    NOMAD_GROUP_NAME: group.Name,
    NOMAD_JOB_ID: job.ID,
    NOMAD_JOB_NAME: job.Name,
    ...(job.ParentID ? { NOMAD_JOB_PARENT_ID: job.ParentID } : {}),
    NOMAD_NAMESPACE: job.Namespace,
    NOMAD_DC: node.datacenter,
    NOMAD_REGION: job.Region,
  });
}

function taskFacts(context: TaskContext): Entry[] {
  const { task } = context;
  if (!task) return [];
  const { local, secrets } = directoriesOf(context);
  const limitMiB = memoryLimitMiB({ ...context, task });
  return Object.entries({
    NOMAD_TASK_NAME: task.Name,
    NOMAD_TASK_DIR: local,
    NOMAD_SECRETS_DIR: secrets,
    NOMAD_CPU_LIMIT: String(task.Resources.CPU),
    NOMAD_MEMORY_LIMIT: String(task.Resources.MemoryMB),
    ...(context.assignment.oversubscribed && task.Resources.MemoryMaxMB > 0
      ? { NOMAD_MEMORY_MAX_LIMIT: String(limitMiB) }
      : {}),
  });
}

function network(context: TaskContext): Entry[] {
  const { address, ports } = context.assignment;
  return ports.flatMap(({ label, value }) => {
    const inside = String(insidePort(context, label));
    const byKind = {
      PORT: inside,
      ALLOC_PORT: inside,
      HOST_PORT: String(value),
      IP: address,
      HOST_IP: address,
      ADDR: hostAndPort(address, value),
      HOST_ADDR: hostAndPort(address, value),
    };
    return Object.entries(byKind).map(([kind, text]): Entry => [`NOMAD_${kind}_${asVariableName(label)}`, text]);
  });
}

/** Nomad's task environment. Later sources win: the agent's own, Nomad's variables, meta, `env`, and templates. */
export function taskEnvironment(context: TaskContext): Map<string, string> {
  const { job, group, task } = context;
  const environment = new Map([
    ...inherited(context),
    ...identity(context),
    ...taskFacts(context),
    ...network(context),
  ]);
  const fill = interpolator(environment, nodeVariables(context));

  const meta = Object.entries({ ...job.Meta, ...group.Meta, ...task?.Meta }).map(([key, value]): Entry => [
    asVariableName(fill(key)),
    fill(value),
  ]);
  for (const [key, value] of meta) environment.set(`NOMAD_META_${key.toUpperCase()}`, value);
  for (const [key, value] of meta) environment.set(`NOMAD_META_${key}`, value);

  const templated = context.templateEnvironment ?? [];
  for (const [name, value] of templated) environment.set(name, value);

  const block = Object.entries(task?.Env ?? {});
  // An entry may quote another, one level deep. What is already set wins, so `PATH = "${PATH}:/opt"` extends it.
  const siblings = new Map(block.map(([name, value]): Entry => [fill(name), fill(value)]));
  const fillOwn = interpolator(environment, nodeVariables(context), siblings);
  const own = block.map(([name, value]): Entry => {
    const quotesItself = value.includes(`\${${name}}`);
    return [fill(name), quotesItself ? fill(value) : fillOwn(value)];
  });
  return new Map([...environment, ...own, ...templated]);
}
