import type { Files } from '../functions/files.js';
import { standardFunctions } from '../functions/index.js';
import { parseHcl, readBody, type Schema } from '../hcl/body.js';
import { Budget } from '../hcl/budget.js';
import { HclError, located } from '../hcl/errors.js';
import { withLocals } from '../hcl/locals.js';
import { bind, type Scope } from '../hcl/scope.js';
import type { Position, Source } from '../hcl/source.js';
import type { Block, Body } from '../hcl/syntax.js';
import type { Json, JsonObject } from '../hcl/value.js';
import { resolveVariables, type VariableInputs } from '../hcl/variables.js';
import { apiJobIn, readApiObject } from './api-json.js';
import { canonicalize } from './canonicalize.js';
import { decodeBlock } from './decode.js';
import { job as jobTable } from './job.js';

/** More than the API takes in a request, so it refuses no job that could run. */
const MAX_JOB_SIZE = 4 * 1024 * 1024;

const FILE: Schema = {
  subject: 'a job file',
  attributes: [],
  blocks: new Map(Object.entries({ job: 1, variable: 1, variables: 0, locals: 0 })),
};

export interface JobFileOptions {
  readonly variables?: VariableInputs;
  /** Without them, `file()` and its kin are refused. */
  readonly files?: Files;
  /** Fill in the defaults, as Nomad's `Canonicalize` does. */
  readonly canonicalize?: boolean;
  /** For callers with more time than a server has. */
  readonly maxSteps?: number;
}

export interface JobFile {
  /** In the JSON of Nomad's API. Not validated: it may hold what Drover refuses to run. */
  readonly job: JsonObject;
  /** As a submission names it. */
  readonly format: 'hcl2' | 'json';
  readonly variableNames: ReadonlySet<string>;
}

function evaluateFile(body: Body, options: JobFileOptions, budget: Budget): JobFile {
  const { blocks } = readBody(body, FILE);
  const ofType = (...types: string[]): Block[] => blocks.filter(({ type }) => types.includes(type));
  const [block, surplus] = ofType('job');
  if (!block) throw new HclError(body.at, 'The file has no job block.');
  if (surplus) throw new HclError(surplus.at, 'A file holds one job. Move this one to a file of its own.');

  const base: Scope = { budget, functions: standardFunctions(options.files), keepsUndefined: true };
  const variables = resolveVariables(ofType('variable', 'variables'), options.variables ?? {}, base);
  const scope = withLocals(ofType('locals'), bind(base, 'var', variables));
  return { job: decodeBlock({ ...block, scope }, jobTable), format: 'hcl2', variableNames: variables.names };
}

/** Parts of a job may be one object many times over, so this stops as soon as it has counted enough. */
function checkJobSize(job: JsonObject, at: Position): void {
  let size = 0;
  const count = (value: Json): void => {
    size += typeof value === 'string' ? value.length + 2 : 4;
    if (size > MAX_JOB_SIZE)
      throw new HclError(at, `The job expands to more than the limit of ${MAX_JOB_SIZE / 2 ** 20} MiB.`);
    if (Array.isArray(value)) value.forEach(count);
    else if (typeof value === 'object' && value !== null) Object.entries(value).forEach(count);
  };
  count(job);
}

/** Reads a job in HCL, in HCL's JSON syntax or in the API's JSON. Throws `HclError`. */
export function parseJobFile(source: Source, options: JobFileOptions = {}): JobFile {
  const body = parseHcl(source);
  const budget = new Budget(options.maxSteps);
  const apiJob = apiJobIn(body);
  const file = located(body.at, undefined, (): JobFile => {
    if (!apiJob) return evaluateFile(body, options, budget);
    return { job: readApiObject('Job', apiJob, jobTable, budget), format: 'json', variableNames: new Set() };
  });
  checkJobSize(file.job, body.at);
  if (options.canonicalize) {
    canonicalize(file.job, jobTable);
    checkJobSize(file.job, body.at);
  }
  return file;
}
