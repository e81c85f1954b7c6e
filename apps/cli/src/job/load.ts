import { MAX_STEPS, parseJobFile, type JsonObject } from '#libs/jobspec';
import { localFiles } from '../files/local-files.js';
import { readLimited } from '../files/read.js';
import { readSource, sourceOf, withExcerpt } from '../files/source.js';

/** Here a slow file holds up only its author. */
const MAX_LOCAL_STEPS = 10 * MAX_STEPS;
const VARIABLE_PREFIX = 'NOMAD_VAR_';

export interface LoadedJob {
  readonly job: JsonObject;
  /** What the job was made from, which the server keeps beside it. */
  readonly submission: JsonObject;
}

export interface FileFlags {
  readonly var?: readonly string[];
  readonly varFile?: readonly string[];
  readonly hcl2Strict: boolean;
}

function assignment(text: string): [string, string] {
  const equals = text.indexOf('=');
  if (equals < 1) throw new Error(`-var takes name=value, not ${JSON.stringify(text)}.`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

function environmentVariables(): [string, string][] {
  return Object.entries(process.env).flatMap(([name, value = '']) =>
    name.startsWith(VARIABLE_PREFIX) ? [[name.slice(VARIABLE_PREFIX.length), value]] : [],
  );
}

async function load(path: string, options: FileFlags): Promise<LoadedJob> {
  if (/^https?:\/\//.test(path))
    throw new Error('Drover does not download job files. Pipe the file in, and name it "-".');
  const source = await readSource(path);
  const files = (options.varFile ?? []).map((file) => sourceOf(file, readLimited(file)));
  const [environment, flags] = [new Map(environmentVariables()), new Map(options.var?.map(assignment))];
  const { job, format, variableNames } = parseJobFile(source, {
    variables: { environment, files, flags, allowUndeclared: !options.hcl2Strict },
    files: localFiles,
    maxSteps: MAX_LOCAL_STEPS,
  });
  if (format === 'json' && files.length + flags.size > 0) {
    throw new Error(`${source.name} is in the API's JSON, which has no variables. Leave out -var and -var-file.`);
  }
  // The environment may hold other jobs' secrets.
  const used = [...environment, ...flags].filter(([name]) => variableNames.has(name));
  const Variables = files.map(({ text }) => text).join('\n');
  return {
    job,
    submission: { Source: source.text, Format: format, VariableFlags: Object.fromEntries(used), Variables },
  };
}

export function loadJob(path: string, flags: FileFlags): Promise<LoadedJob> {
  return load(path, flags).catch(withExcerpt);
}
