// Nomad's jobs, nodes and allocations, checked and wrapped with the version that they are found to have.
import { allocationSchema } from '../allocation/model.js';
import { adoptAllocation, ALLOCATION_LINEAGE } from '../allocation/upcast.js';
import { jobDocumentSchema, type JobDocument } from '../job/model.js';
import { quote } from '../jobspec/format.js';
import { isLauncher, runsToCompletion } from '../jobspec/kinds.js';
import { MAX_CHILD_NAME_BYTES } from '../jobspec/limits.js';
import { checkName } from '../jobspec/names.js';
import { jobVersionOf } from '../jobspec/old-shapes.js';
import { parseJob } from '../jobspec/parse-job.js';
import type { Report } from '../jobspec/report.js';
import { screen } from '../jobspec/screen.js';
import type { JobSpec } from '../jobspec/spec.js';
import { defaultPoolOf } from '../namespace/pools.js';
import { nodeSchema } from '../node/model.js';
import { NODE_LINEAGE } from '../node/upcast.js';
import type { State } from '../state/state.js';
import type { ItemOf } from './decide.js';
import type { Fields, Json } from './fields.js';
import { Given } from './given.js';
import { modernized, versionIn } from './lineage.js';
import { parseNode } from './parse-node.js';

export interface Destination {
  readonly state: State;
  readonly region: string;
  readonly start: boolean;
}

/** The log is never rewritten, so these do not enter it. Nothing here reads them. */
const CREDENTIALS = ['SecretID', 'VaultToken', 'ConsulToken', 'SignedIdentities'];

function withoutCredentials(object: Fields): Json {
  return object.with(Object.fromEntries(CREDENTIALS.map((name) => [name, undefined]))).json;
}

function givenJob(job: Fields, namespace: string, { state, region }: Destination): Given<JobDocument> {
  const nomad = withoutCredentials(job);
  const home = { region, namespace, pool: defaultPoolOf(state, namespace) };
  return new Given(jobDocumentSchema, { v: jobVersionOf(nomad), nomad, home });
}

/** Why starting the job would run work that is not wanted, or run it twice. */
function reasonToStayStopped(spec: JobSpec, statusInNomad: string): string | null {
  if (spec.Stop) return 'it was stopped in Nomad';
  if (spec.ParentID !== '') return 'it is one run of another job';
  const finished = runsToCompletion(spec.Type) && !isLauncher(spec) && statusInNomad === 'dead';
  return finished ? 'it had finished in Nomad' : null;
}

export function jobOf(job: Fields, report: Report, destination: Destination): ItemOf<'ImportJobs'> | null {
  const { state, region, start } = destination;
  const from = job.text('Region');
  if (from !== '' && from !== 'global' && from !== region) {
    report.warn(`it was in region ${quote(from)}, and is now in ${quote(region)}`);
  }
  const parsed = parseJob(job.with({ Region: undefined }).json, {
    region,
    defaultPoolOf: (namespace) => defaultPoolOf(state, namespace),
  });
  if (!parsed.ok) {
    for (const error of parsed.errors) report.refuse(error);
    return null;
  }
  for (const warning of parsed.warnings) report.warn(warning);
  const reason = reasonToStayStopped(parsed.spec, job.text('Status'));
  if (start && reason) report.warn(`it is not started, since ${reason}`);
  return { job: givenJob(job, parsed.spec.Namespace, destination), start: start && !reason };
}

export function nodeOf(node: Fields, report: Report): ItemOf<'ImportNodes'> | null {
  const parsed = parseNode(node.json);
  if (!parsed.ok) {
    for (const error of parsed.errors) report.refuse(error);
    return null;
  }
  for (const warning of parsed.warnings) report.warn(warning);
  const nomad = withoutCredentials(node);
  return { node: new Given(nodeSchema, { v: versionIn(NODE_LINEAGE, nomad, null), nomad }) };
}

/** What the allocation's own steps read of its job. The whole job is stored beside it. */
const JOB_HEADING = ['ID', 'Namespace', 'Type', 'Version'];

export function allocationOf(alloc: Fields, report: Report, to: Destination): ItemOf<'ImportAllocations'> | null {
  const embedded = alloc.object('Job');
  const heading = Object.fromEntries(
    JOB_HEADING.flatMap((name) => (embedded.has(name) ? [[name, embedded.get(name)]] : [])),
  );
  const own = alloc.with({ Job: alloc.has('Job') ? heading : undefined });
  const { id, namespace, jobId, jobType, nodeId } = adoptAllocation(modernized(ALLOCATION_LINEAGE, own, null));
  checkName('ID', id, report);
  checkName('NodeID', nodeId, report);
  checkName('JobID', jobId, report, MAX_CHILD_NAME_BYTES);
  if (!alloc.text('JobID') && !embedded.text('ID')) report.refuse('JobID is missing');
  if (!/^[\w-]{1,128}$/.test(namespace)) report.refuse(`${quote(namespace)} is not the name of a namespace`);
  // History is not run, so its job may ask for what Drover does not do.
  if (!screen(embedded.json, report)) return null;

  const nomad = withoutCredentials(own);
  const allocation = new Given(allocationSchema, { v: versionIn(ALLOCATION_LINEAGE, nomad, null), nomad });
  const sketched = !alloc.has('Job');
  const job = embedded.with({ ID: embedded.text('ID') || jobId, ...(sketched && { Type: jobType }) });
  return { allocation, job: givenJob(job, namespace, to), sketched };
}
