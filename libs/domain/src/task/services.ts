import { MAX_REPORT_TEXT, type ServiceInstance } from '../allocation/report.js';
import { insidePort } from '../driver/view.js';
import { nsToMs, type CheckSpec, type ServiceSpec, type TaskSpec } from '../jobspec/index.js';
import { nodeVariables, taskEnvironment, type AllocationContext, type TaskContext } from './environment.js';
import { interpolator, type Interpolator } from './interpolate.js';

export interface ResolvedCheck {
  readonly name: string;
  readonly address: string;
  readonly port: number;
  /** Null unless it is an HTTP check. */
  readonly http: {
    readonly secure: boolean;
    readonly method: string;
    readonly path: string;
    readonly headers: readonly (readonly [name: string, values: readonly string[]])[];
    readonly body: string;
    readonly serverName: string;
    readonly skipVerify: boolean;
  } | null;
  readonly script: { readonly task: string; readonly command: readonly string[] } | null;
  readonly intervalMs: number;
  readonly timeoutMs: number;
  /** False with `on_update = "ignore"`: the check then steers discovery only. */
  readonly decidesHealth: boolean;
  /** With `on_update = "ignore_warnings"`. */
  readonly warningIsHealthy: boolean;
  readonly successesToPass: number;
  readonly failuresToFail: number;
  readonly restart: {
    /** Empty for every task. */
    readonly task: string;
    readonly limit: number;
    readonly graceMs: number;
    readonly ignoreWarnings: boolean;
  } | null;
}

export interface ResolvedService extends Omit<ServiceInstance, 'passing'> {
  readonly checks: readonly ResolvedCheck[];
}

const clip = (text: string): string => text.slice(0, MAX_REPORT_TEXT);

/** What is known of a task only once it runs. */
export interface TaskSurroundings {
  readonly templateEnvironment: ReadonlyMap<string, string>;
  /** Null unless it runs in a network of its own, or of its group's. */
  readonly address: string | null;
}

interface ServiceContext extends TaskContext {
  readonly insideAddress: string | null;
  readonly fill: Interpolator;
}

const isInside = (mode: ServiceSpec['AddressMode']): boolean => mode === 'alloc' || mode === 'driver';

/** `label` is one of the group's, a literal number, or empty. On the host's network, inside and outside are the same. */
function endpoint(label: string, inside: boolean, context: ServiceContext): { address: string; port: number } {
  const { assignment, insideAddress } = context;
  const literal = Number(label) || 0;
  if (inside && insideAddress) return { address: insideAddress, port: insidePort(context, label) ?? literal };
  return { address: assignment.address, port: assignment.ports.find((port) => port.label === label)?.value ?? literal };
}

function resolveRequest(check: CheckSpec, fill: Interpolator): ResolvedCheck['http'] {
  if (check.Type !== 'http') return null;
  return {
    secure: check.Protocol === 'https',
    method: check.Method,
    path: fill(check.Path).replace(/^(?!\/)/, '/'),
    headers: Object.entries(check.Header).map(([name, values]) => [name, values.map(fill)]),
    body: check.Body,
    serverName: fill(check.TLSServerName),
    skipVerify: check.TLSSkipVerify,
  };
}

function resolveCheck(check: CheckSpec, service: ServiceSpec, context: ServiceContext): ResolvedCheck {
  const { fill, assignment, group } = context;
  // A check goes to the host's port unless it says otherwise, or there is no such port.
  const hasHostPort = assignment.ports.some((port) => port.label === check.PortLabel);
  const mode = check.AddressMode === 'auto' && !hasHostPort ? service.AddressMode : check.AddressMode;
  const { address, port } = endpoint(check.PortLabel, isInside(mode), context);
  const task = check.TaskName || (context.task?.Name ?? '');
  const command = [check.Command, ...check.Args];
  const restart = check.CheckRestart;
  return {
    name: clip(fill(check.Name)),
    address: clip(fill(service.Address)) || address,
    port,
    http: resolveRequest(check, fill),
    script: check.Type === 'script' ? { task: task || (group.Tasks[0]?.Name ?? ''), command } : null,
    intervalMs: nsToMs(check.Interval),
    timeoutMs: nsToMs(check.Timeout),
    decidesHealth: check.OnUpdate !== 'ignore',
    warningIsHealthy: check.OnUpdate === 'ignore_warnings',
    successesToPass: check.SuccessBeforePassing,
    failuresToFail: check.FailuresBeforeCritical,
    restart: restart && {
      task,
      limit: restart.Limit,
      graceMs: nsToMs(restart.Grace),
      ignoreWarnings: restart.IgnoreWarnings,
    },
  };
}

function resolveService(service: ServiceSpec, owner: string | null, context: ServiceContext): ResolvedService {
  const { fill } = context;
  const { address, port } = endpoint(service.PortLabel, isInside(service.AddressMode), context);
  const asCanary = context.assignment.canary && service.CanaryTags.length > 0;
  const tags = asCanary ? service.CanaryTags : service.Tags;
  return {
    name: clip(fill(service.Name)),
    task: owner,
    portLabel: service.PortLabel,
    address: clip(fill(service.Address)) || address,
    port,
    tags: tags.map((tag) => clip(fill(tag))),
    ...(asCanary && { asCanary }),
    checks: service.Checks.map((check) => resolveCheck(check, service, context)),
  };
}

/** The services of the group and of its tasks, as this copy registers and checks them. A script is filled in when it runs. */
export function resolveServices(
  context: AllocationContext,
  surroundings: ReadonlyMap<string, TaskSurroundings> = new Map(),
): ResolvedService[] {
  const { Services, Tasks, Networks } = context.group;
  const shared = Networks[0]?.Mode === 'bridge' ? [...surroundings.values()].find((each) => each.address) : undefined;
  // One for each task, so that the limit on what references expand to holds for all its services together.
  const contexts = new Map<TaskSpec | undefined, ServiceContext>();
  const contextOf = (task: TaskSpec | undefined): ServiceContext => {
    const known = contexts.get(task);
    if (known) return known;
    const own = task && surroundings.get(task.Name);
    const seen = { ...context, ...(task && { task }), ...(own && { templateEnvironment: own.templateEnvironment }) };
    const fill = interpolator(taskEnvironment(seen), nodeVariables(context));
    const made = { ...seen, fill, insideAddress: own?.address ?? shared?.address ?? null };
    contexts.set(task, made);
    return made;
  };
  return [
    ...Services.map((service) =>
      resolveService(service, null, contextOf(Tasks.find((task) => task.Name === service.TaskName))),
    ),
    ...Tasks.flatMap((task) => task.Services.map((service) => resolveService(service, task.Name, contextOf(task)))),
  ];
}
