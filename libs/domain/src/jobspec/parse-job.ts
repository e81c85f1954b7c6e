import { z } from 'zod';
import { excessPatterns } from '../constraint/job-patterns.js';
import { excessCount } from './count.js';
import { quote } from './format.js';
import { jobInputSchema, type JobInput } from './input.js';
import { runsOnEveryNode } from './kinds.js';
import { describeIssues, isRecord } from './lenient.js';
import { MAX_CHILD_NAME_BYTES, MAX_NAME_BYTES, MAX_SPEC_BYTES, MAX_VALUES } from './limits.js';
import { byteLength, checkName } from './names.js';
import { upgradeJob, type Home } from './old-shapes.js';
import { parseGroup, warnOfStraySurge } from './parse-group.js';
import { parseLaunching } from './parse-launching.js';
import { parseAffinities, parseConstraints, parseSpreads, refusePreferences } from './parse-placement.js';
import { Report } from './report.js';
import { screen } from './screen.js';
import type { JobSpec } from './spec.js';
import { reportUnsupported } from './unsupported.js';

/** Where the job is being submitted. */
export interface Target extends Home {
  readonly region: string;
  readonly oversubscribesIn?: (pool: string) => boolean;
}

type Parsed = { ok: true; spec: JobSpec; warnings: string[] } | { ok: false; errors: string[] };

const DEFAULT_PRIORITY = 50;

/** Made when first needed, since most processes parse no job. */
let compiledSchema: typeof jobInputSchema | undefined;

function parseRegion({ Region }: JobInput, target: Target, report: Report): string {
  if (Region && Region !== 'global' && Region !== target.region) {
    report.refuse(`the job is for region ${quote(Region)}, but this is region ${quote(target.region)}`);
  }
  return target.region;
}

function parseDatacenters({ Datacenters = [] }: JobInput, report: Report): string[] {
  for (const datacenter of Datacenters) checkName('the name of a datacenter', datacenter, report);
  return Datacenters.length > 0 ? Datacenters : ['*'];
}

export function toSpec(input: JobInput, target: Target, report: Report): JobSpec {
  const { ID = '', Stop = false, Meta = {}, TaskGroups = [], Migrate, Reschedule } = input;
  reportUnsupported('job', input, report);
  const Type = report.oneOf('type', input.Type, ['service', 'batch', 'system', 'sysbatch']);
  const Name = input.Name || ID;
  const maxNameBytes = input.ParentID ? MAX_CHILD_NAME_BYTES : MAX_NAME_BYTES;
  checkName('job ID', ID, report, maxNameBytes);
  if (/\s/.test(ID)) report.refuse(`job ID ${quote(ID)} may not contain a space`);
  if (Name !== ID) checkName('job name', Name, report, maxNameBytes);
  if (TaskGroups.length === 0) report.refuse('a job needs at least one group');
  if (runsOnEveryNode(Type)) refusePreferences(input, Type, report);
  report.distinct(
    'group name',
    TaskGroups.map((group) => group.Name ?? ''),
  );
  warnOfStraySurge(Meta, report);

  const context = { Name, Type, Update: input.Update, Migrate, Reschedule };
  const Namespace = checkName('namespace', target.namespace || (input.Namespace ?? ''), report);
  return {
    ID,
    Name,
    Namespace,
    Region: parseRegion(input, target, report),
    NodePool: checkName('node_pool', input.NodePool ?? '', report),
    Type,
    ...parseLaunching(input, Type, report),
    Priority: report.inRange('priority', input.Priority || DEFAULT_PRIORITY, 1, 100),
    Stop,
    Datacenters: parseDatacenters(input, report),
    Meta,
    Constraints: parseConstraints(input.Constraints, 'job', report),
    Affinities: parseAffinities(input.Affinities, report),
    Spreads: parseSpreads(input.Spreads, report),
    TaskGroups: TaskGroups.map((group) => parseGroup(group, context, report)),
  };
}

function warnOfUnusedMemoryMax({ NodePool, TaskGroups }: JobSpec, target: Target, report: Report): void {
  if (target.oversubscribesIn?.(NodePool)) return;
  for (const group of TaskGroups) {
    for (const task of group.Tasks.filter(({ Resources }) => Resources.MemoryMaxMB !== 0)) {
      const text = `memory_max is ignored; allow memory oversubscription with "nomad operator scheduler set-config", or run it in a node pool that allows it`;
      report.within('group', group.Name).within('task', task.Name).warn(text);
    }
  }
}

/** Defaults make a job grow, and what is stored must be accepted when it is sent back. */
function checkStoredSize(spec: JobSpec, report: Report): void {
  if (!screen(spec, report)) return;
  const bytes = byteLength(JSON.stringify(spec));
  if (bytes > MAX_SPEC_BYTES) {
    report.refuse(
      `with its defaults the job takes ${bytes} bytes, and the limit is ${MAX_SPEC_BYTES}; split it into several jobs`,
    );
  }
}

/** Turns a job as a client sends it into the stored form, or says all that is wrong with it. */
export function parseJob(input: unknown, target: Target): Parsed {
  if (!isRecord(input)) return { ok: false, errors: ['the job is missing, or is not a JSON object'] };
  const report = new Report();
  // A stored job is answered with Nomad's unset fields, which are fewer than its own, and may be sent back so.
  if (!screen(input, report, 2 * MAX_VALUES)) return { ok: false, errors: report.errors };

  compiledSchema ??= z.compile(jobInputSchema);
  const typed = compiledSchema.safeParse(upgradeJob(input, target, report));
  if (!typed.success) {
    for (const issue of describeIssues(typed.error)) report.refuse(issue);
    return { ok: false, errors: report.errors };
  }

  const heavy = excessPatterns(typed.data);
  if (heavy) return { ok: false, errors: [heavy] };

  const spec = toSpec(typed.data, target, report);
  warnOfUnusedMemoryMax(spec, target, report);
  const excess = report.errors.length === 0 ? excessCount(spec) : null;
  if (excess) report.refuse(excess);
  if (report.errors.length === 0) checkStoredSize(spec, report);
  const { errors, warnings } = report;
  return errors.length > 0 ? { ok: false, errors } : { ok: true, spec, warnings };
}
