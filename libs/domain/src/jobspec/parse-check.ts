import { SECOND_NS } from './duration.js';
import { quote } from './format.js';
import type { CheckInput, ServiceInput } from './input.js';
import { MAX_QUANTITY } from './limits.js';
import { isPrintable } from './names.js';
import { HIGHEST_PORT } from './parse-network.js';
import { requireAtLeast } from './parse-recovery.js';
import type { Report } from './report.js';
import type { CheckSpec, ServiceSpec } from './spec.js';
import { reportUnsupported } from './unsupported.js';

/** The block that a service is declared in. */
export interface ServiceOwner {
  readonly jobName: string;
  readonly groupName: string;
  readonly taskName?: string;
  readonly taskNames: readonly string[];
  readonly portLabels: ReadonlySet<string>;
}

/** For a check's interval and timeout. Nomad's floor is 1 s; a shorter one notices a change sooner. */
const MIN_CHECK_NS = SECOND_NS / 10;
const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
export const ON_UPDATE = ['require_healthy', 'ignore_warnings', 'ignore'] as const;
export const ADDRESS_MODES = ['auto', 'host', 'alloc', 'driver'] as const;

export function checkTaskName(name: string, owner: ServiceOwner, report: Report): string {
  if (name && !owner.taskNames.includes(name)) report.refuse(`task ${quote(name)} is not in the group`);
  return name;
}

export function checkPortLabel(label: string, owner: ServiceOwner, report: Report): void {
  const isNumber = /^[1-9]\d*$/.test(label) && Number(label) <= HIGHEST_PORT;
  if (label && !isNumber && !owner.portLabels.has(label)) {
    report.refuse(`port ${quote(label)} is not in the group's network block`);
  }
}

type Request = Pick<CheckSpec, 'Protocol' | 'Method' | 'Path' | 'Header' | 'Body' | 'TLSServerName' | 'TLSSkipVerify'>;

const NO_REQUEST: Request = {
  Protocol: '',
  Method: '',
  Path: '',
  Header: {},
  Body: '',
  TLSServerName: '',
  TLSSkipVerify: false,
};

function parseRequest(input: CheckInput, report: Report): Request {
  const { Path = '', Header = {}, Body = '', TLSServerName = '', TLSSkipVerify = false } = input;
  const Method = input.Method?.toUpperCase() || 'GET';
  if (Path === '') report.refuse('an http check needs a path');
  if (/^(\w+:)?\/\//.test(Path) || !isPrintable(Path))
    report.refuse('path must be like "/health", with no host or control characters');
  if (!HTTP_TOKEN.test(Method)) report.refuse(`method ${quote(Method)} is not an HTTP method`);
  for (const [name, values] of Object.entries(Header)) {
    if (!HTTP_TOKEN.test(name) || !values.every(isPrintable))
      report.refuse(`header ${quote(name)} is not a valid HTTP header`);
  }
  return {
    Protocol: report.oneOf('protocol', input.Protocol?.toLowerCase(), ['http', 'https']),
    Method,
    Path: Path.startsWith('/') || Path.startsWith('${') ? Path : `/${Path}`,
    Header,
    Body,
    TLSServerName,
    TLSSkipVerify,
  };
}

function parseRestart(input: CheckInput['CheckRestart'], report: Report): CheckSpec['CheckRestart'] {
  const { Limit = 0, Grace = SECOND_NS, IgnoreWarnings = false } = input ?? {};
  return report.inRange('check_restart limit', Limit, 0, MAX_QUANTITY) > 0 ? { Limit, Grace, IgnoreWarnings } : null;
}

function parseScript(
  { Command = '', Args = [] }: CheckInput,
  taskName: string,
  report: Report,
): Pick<CheckSpec, 'Command' | 'Args'> {
  if (Command === '') report.refuse('a script check needs a command');
  if (taskName === '') report.refuse('a script check runs inside a task; name one with task');
  return { Command, Args };
}

/** What a check takes from its service. */
export type CheckContext = Omit<ServiceSpec, 'Checks'> & Pick<ServiceInput, 'CheckRestart'>;

export function parseCheck(
  input: CheckInput,
  Name: string,
  service: CheckContext,
  owner: ServiceOwner,
  outer: Report,
): CheckSpec[] {
  const report = outer.within('check', input.Name || undefined);
  const unsupported = reportUnsupported('check', input, report);
  if (unsupported.includes('Type') || unsupported.includes('AddressMode')) return [];
  if (!isPrintable(Name)) report.refuse('name may not contain control characters or broken Unicode');
  if (!input.Type) report.refuse('type is missing; use http, tcp or script');
  const Type = report.oneOf('type', input.Type?.toLowerCase(), ['tcp', 'http', 'script']);
  const PortLabel = input.PortLabel || service.PortLabel;
  if (PortLabel === '' && Type !== 'script') report.refuse('port is missing, here and on the service');
  if (PortLabel !== service.PortLabel) checkPortLabel(PortLabel, owner, report);
  const onlyTask = Type === 'script' && owner.taskNames.length === 1 ? owner.taskNames[0] : undefined;
  const TaskName = checkTaskName(input.TaskName ?? '', owner, report) || service.TaskName || (onlyTask ?? '');
  const { SuccessBeforePassing = 0, FailuresBeforeCritical = 0 } = input;
  return [
    {
      Name,
      Type,
      PortLabel,
      AddressMode: report.oneOf('address_mode', input.AddressMode, ADDRESS_MODES),
      ...(Type === 'script' ? parseScript(input, TaskName, report) : { Command: '', Args: [] }),
      TaskName,
      CheckRestart: parseRestart({ ...service.CheckRestart, ...input.CheckRestart }, report),
      SuccessBeforePassing: report.inRange('success_before_passing', SuccessBeforePassing, 0, MAX_QUANTITY),
      FailuresBeforeCritical: report.inRange('failures_before_critical', FailuresBeforeCritical, 0, MAX_QUANTITY),
      ...(Type === 'http' ? parseRequest(input, report) : NO_REQUEST),
      Interval: requireAtLeast('interval', input.Interval ?? 0, MIN_CHECK_NS, report),
      Timeout: requireAtLeast('timeout', input.Timeout ?? 0, MIN_CHECK_NS, report),
      OnUpdate: report.oneOf('on_update', input.OnUpdate || service.OnUpdate, ON_UPDATE),
    },
  ];
}
