import { quote } from './format.js';
import type { ServiceInput } from './input.js';
import {
  ADDRESS_MODES,
  checkPortLabel,
  checkTaskName,
  ON_UPDATE,
  parseCheck,
  type ServiceOwner,
} from './parse-check.js';
import type { Report } from './report.js';
import type { ServiceSpec } from './spec.js';
import { reportUnsupported } from './unsupported.js';

/** Room for a DNS label of 63 characters that is spelled with `${...}` references. */
const MAX_SERVICE_NAME_LENGTH = 256;
const DNS_LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;
const OWNER_REFERENCE = /\$\{(JOB|TASKGROUP|TASK|BASE)\}/g;
const ANY_REFERENCE = /\$\{[\w.-]+\}/g;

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
  checkPortLabel(PortLabel, owner, report);
  const service = {
    Name,
    Provider: report.oneOf('provider', input.Provider, ['consul', 'nomad']),
    PortLabel,
    Address,
    AddressMode: unsupported.includes('AddressMode')
      ? 'auto'
      : report.oneOf('address_mode', input.AddressMode, ADDRESS_MODES),
    TaskName: owner.taskName ?? checkTaskName(input.TaskName ?? '', owner, report),
    Tags,
    CanaryTags,
    OnUpdate: report.oneOf('on_update', input.OnUpdate, ON_UPDATE),
  };
  const names = new Set<string>();
  const context = { ...service, CheckRestart: input.CheckRestart };
  const checks = Checks.flatMap((check) =>
    parseCheck(check, claimName(check.Name || `service: ${quote(Name)} check`, names), context, owner, report),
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
