import { MAX_REPORT_TEXT, type ServiceInstance } from '../allocation/report.js';
import { nsToMs, type CheckSpec, type ServiceSpec } from '../jobspec/index.js';
import { nodeVariables, taskEnvironment, type AllocationContext, type TaskContext } from './environment.js';
import { interpolator, type Interpolator } from './interpolate.js';

export interface ResolvedCheck {
  readonly name: string;
  readonly address: string;
  readonly port: number;
  /** Null for a TCP check. */
  readonly http: {
    readonly secure: boolean;
    readonly method: string;
    readonly path: string;
    readonly headers: readonly (readonly [name: string, values: readonly string[]])[];
    readonly body: string;
    readonly serverName: string;
    readonly skipVerify: boolean;
  } | null;
  readonly intervalMs: number;
  readonly timeoutMs: number;
  /** False with `on_update = "ignore"`: the check then steers discovery only. */
  readonly decidesHealth: boolean;
}

export interface ResolvedService extends Omit<ServiceInstance, 'passing'> {
  readonly checks: readonly ResolvedCheck[];
}

const clip = (text: string): string => text.slice(0, MAX_REPORT_TEXT);

/** A label of the group's, a literal number, or empty for no port. */
function portOf(label: string, { assignment }: AllocationContext): number {
  return assignment.ports.find((port) => port.label === label)?.value ?? (Number(label) || 0);
}

function resolveRequest(check: CheckSpec, fill: Interpolator): ResolvedCheck['http'] {
  if (check.Type === 'tcp') return null;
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

function resolveAll(services: readonly ServiceSpec[], context: TaskContext): ResolvedService[] {
  if (services.length === 0) return [];
  const fill = interpolator(taskEnvironment(context), nodeVariables(context));
  return services.map((service) => {
    const address = clip(fill(service.Address)) || context.assignment.address;
    const tags = context.assignment.canary && service.CanaryTags.length > 0 ? service.CanaryTags : service.Tags;
    return {
      name: clip(fill(service.Name)),
      task: context.task?.Name ?? null,
      portLabel: service.PortLabel,
      address,
      port: portOf(service.PortLabel, context),
      tags: tags.map((tag) => clip(fill(tag))),
      checks: service.Checks.map((check) => ({
        name: clip(fill(check.Name)),
        address,
        port: portOf(check.PortLabel, context),
        http: resolveRequest(check, fill),
        intervalMs: nsToMs(check.Interval),
        timeoutMs: nsToMs(check.Timeout),
        decidesHealth: check.OnUpdate !== 'ignore',
      })),
    };
  });
}

/** The services of the group and of its tasks, as this copy registers and checks them. */
export function resolveServices(context: AllocationContext): ResolvedService[] {
  const { Services, Tasks } = context.group;
  return [
    ...resolveAll(Services, context),
    ...Tasks.flatMap((task) => resolveAll(task.Services, { ...context, task })),
  ];
}
