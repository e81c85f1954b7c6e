import { SECOND_NS } from './duration.js';
import { quote } from './format.js';
import type { CheckInput, ServiceInput } from './input.js';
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
  readonly portLabels: ReadonlySet<string>;
}

/** For a check's interval and timeout. Nomad's floor is 1 s; a shorter one notices a change sooner. */
const MIN_CHECK_NS = SECOND_NS / 10;
/** Room for a DNS label of 63 characters that is spelled with `${...}` references. */
const MAX_SERVICE_NAME_LENGTH = 256;
const DNS_LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;
const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const OWNER_REFERENCE = /\$\{(JOB|TASKGROUP|TASK|BASE)\}/g;
const ANY_REFERENCE = /\$\{[\w.-]+\}/g;
const ON_UPDATE = ['require_healthy', 'ignore_warnings', 'ignore'] as const;

function expandName(name: string, owner: ServiceOwner): string {
  if (name.length > MAX_SERVICE_NAME_LENGTH) return name;
  // An overlong name is refused where it is declared, and must not be multiplied here.
  const parts = [owner.jobName, owner.groupName, owner.taskName].map((part) => part?.slice(0, MAX_SERVICE_NAME_LENGTH));
  const [JOB, TASKGROUP, TASK] = parts;
  const values: Record<string, string | undefined> = { JOB, TASKGROUP, TASK, BASE: parts.filter(Boolean).join('-') };
  return (name || '${BASE}').replace(OWNER_REFERENCE, (reference, key: string) => values[key] ?? reference);
}

function isServiceName(name: string): boolean {
  // The node fills in the other references.
  return (
    name.length <= MAX_SERVICE_NAME_LENGTH &&
    !name.match(OWNER_REFERENCE) &&
    DNS_LABEL.test(name.replace(ANY_REFERENCE, 'x'))
  );
}

function checkPortLabel(label: string, owner: ServiceOwner, report: Report): void {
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

function parseCheck(
  input: CheckInput,
  Name: string,
  service: Omit<ServiceSpec, 'Checks'>,
  owner: ServiceOwner,
  outer: Report,
): CheckSpec[] {
  const report = outer.within('check', input.Name || undefined);
  const unsupported = reportUnsupported('check', input, report);
  if (unsupported.includes('Type')) return [];
  if (!unsupported.includes('AddressMode')) report.oneOf('address_mode', input.AddressMode, ['host', 'auto']);
  if (!isPrintable(Name)) report.refuse('name may not contain control characters or broken Unicode');
  if (!input.Type) report.refuse('type is missing; use http or tcp');
  const Type = report.oneOf('type', input.Type?.toLowerCase(), ['tcp', 'http']);
  const PortLabel = input.PortLabel || service.PortLabel;
  if (PortLabel === '') report.refuse('port is missing, here and on the service');
  if (PortLabel !== service.PortLabel) checkPortLabel(PortLabel, owner, report);
  return [
    {
      Name,
      Type,
      PortLabel,
      ...(Type === 'http' ? parseRequest(input, report) : NO_REQUEST),
      Interval: requireAtLeast('interval', input.Interval ?? 0, MIN_CHECK_NS, report),
      Timeout: requireAtLeast('timeout', input.Timeout ?? 0, MIN_CHECK_NS, report),
      OnUpdate: report.oneOf('on_update', input.OnUpdate || service.OnUpdate, ON_UPDATE),
    },
  ];
}

/** Unnamed checks all get one default name, and results are told apart by name. */
function claimName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted} ${number}`;
  taken.add(name);
  return name;
}

function parseService(input: ServiceInput, owner: ServiceOwner, outer: Report): ServiceSpec {
  const { PortLabel = '', Address = '', Tags = [], CanaryTags = [], Checks = [] } = input;
  const Name = expandName(input.Name ?? '', owner);
  const report = outer.within('service', Name);
  const unsupported = reportUnsupported('service', input, report);
  if (!isServiceName(Name)) report.refuse('name must be a DNS label: up to 63 letters, digits and inner hyphens');
  if (input.TaskName && input.TaskName !== owner.taskName)
    report.warn("task is ignored; move the service into that task to use the task's variables");
  checkPortLabel(PortLabel, owner, report);
  const service = {
    Name,
    Provider: report.oneOf('provider', input.Provider, ['consul', 'nomad']),
    PortLabel,
    Address,
    AddressMode: unsupported.includes('AddressMode')
      ? 'auto'
      : report.oneOf('address_mode', input.AddressMode, ['auto', 'host']),
    Tags,
    CanaryTags,
    OnUpdate: report.oneOf('on_update', input.OnUpdate, ON_UPDATE),
  };
  const names = new Set<string>();
  const checks = Checks.flatMap((check) =>
    parseCheck(check, claimName(check.Name || `service: ${quote(Name)} check`, names), service, owner, report),
  );
  return { ...service, Checks: checks };
}

export function parseServices(inputs: ServiceInput[] | undefined, owner: ServiceOwner, report: Report): ServiceSpec[] {
  const services = (inputs ?? []).map((input) => parseService(input, owner, report));
  report.distinct(
    'service and port',
    services.map(({ Name, PortLabel }) => `${Name}:${PortLabel}`),
  );
  return services;
}
