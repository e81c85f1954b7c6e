// What is put in a task's directory before it starts: templates, artifacts and a dispatch's payload.
import { artifactProblem } from '../task/artifact-source.js';
import { templateProblems } from '../template/index.js';
import { SECOND_NS } from './duration.js';
import { quote } from './format.js';
import type { ArtifactInput, TaskInput, TemplateInput } from './input.js';
import { MAX_QUANTITY } from './limits.js';
import type { Report } from './report.js';
import { parseSignal } from './signals.js';
import type { ArtifactSpec, TaskSpec, TemplateSpec } from './spec.js';
import { reportUnsupported } from './unsupported.js';

/** How far below the allocation's directory each variable points. */
const DIRECTORIES: ReadonlyMap<string, number> = new Map([
  ['${NOMAD_ALLOC_DIR}', 1],
  ['${NOMAD_TASK_DIR}', 2],
  ['${NOMAD_SECRETS_DIR}', 2],
]);

/** As far as the text shows, from `depth` levels down. The node checks again, with references and links resolved. */
function checkInside(field: string, path: string, depth: number, report: Report): string {
  const [first = '', ...rest] = path.split('/');
  let level = DIRECTORIES.get(first) ?? depth;
  for (const step of DIRECTORIES.has(first) ? rest : [first, ...rest]) {
    if (step === '..') level -= 1;
    else if (step !== '' && step !== '.') level += 1;
    if (level >= 0) continue;
    report.refuse(`${field} ${quote(path)} escapes the allocation's directory`);
    break;
  }
  return path;
}

type Change = Pick<TemplateSpec, 'ChangeMode' | 'ChangeSignal' | 'ChangeScript'>;

function parseChange(input: TemplateInput, report: Report): Change {
  const ChangeMode = report.oneOf('change_mode', input.ChangeMode, ['restart', 'noop', 'signal', 'script']);
  const ChangeSignal = parseSignal('change_signal', input.ChangeSignal ?? '', report);
  const { Command = '', Args = [], Timeout, FailOnError = false } = input.ChangeScript ?? {};
  if (ChangeMode === 'signal' && ChangeSignal === '') report.refuse('change_mode "signal" needs a change_signal');
  if (ChangeMode === 'signal' && input.Envvars)
    report.refuse('a signal cannot change the environment; with env, use change_mode "restart"');
  if (ChangeMode === 'script' && Command === '')
    report.refuse('change_mode "script" needs a change_script with a command');
  const ChangeScript = Command === '' ? null : { Command, Args, Timeout: Timeout || 5 * SECOND_NS, FailOnError };
  return { ChangeMode, ChangeSignal, ChangeScript };
}

function parseWait({ Wait }: TemplateInput, report: Report): TemplateSpec['Wait'] {
  if (!Wait) return null;
  const { Min = 0, Max = 4 * Min } = Wait;
  if (Min > Max) report.refuse('wait min must not be above max');
  return { Min, Max };
}

function parseTemplate(input: TemplateInput, outer: Report): TemplateSpec {
  const {
    EmbeddedTmpl = '',
    SourcePath = '',
    DestPath = '',
    Envvars = false,
    ErrMissingKey = false,
    Once = false,
  } = input;
  const report = outer.within('template', DestPath);
  reportUnsupported('template', input, report);
  if (EmbeddedTmpl === '' && SourcePath === '') report.refuse('data or source is missing');
  if (DestPath === '') report.refuse('destination is missing');
  const [LeftDelim, RightDelim] = [input.LeftDelim || '{{', input.RightDelim || '}}'];
  for (const problem of templateProblems(EmbeddedTmpl, { left: LeftDelim, right: RightDelim })) report.refuse(problem);
  const Perms = input.Perms || '0644';
  if (!/^0*[0-7]{1,4}$/.test(Perms)) report.refuse(`perms must be octal, such as "0644", not ${quote(Perms)}`);
  // The CLI sends -1 for an owner that is not set.
  const owner = (field: string, id = -1): number | null =>
    id === -1 ? null : report.inRange(field, id, 0, 2 * MAX_QUANTITY);
  return {
    EmbeddedTmpl,
    SourcePath: checkInside('source', SourcePath, 1, report),
    DestPath: checkInside('destination', DestPath, 1, report),
    LeftDelim,
    RightDelim,
    Perms,
    Uid: owner('uid', input.Uid),
    Gid: owner('gid', input.Gid),
    Envvars,
    ErrMissingKey,
    Once,
    ...parseChange(input, report),
    Splay: input.Splay ?? 5 * SECOND_NS,
    Wait: parseWait(input, report),
  };
}

function parseArtifact(input: ArtifactInput, outer: Report): ArtifactSpec {
  const { GetterSource = '', GetterOptions = {}, GetterHeaders = {}, GetterInsecure = false, Chown = false } = input;
  const report = outer.within('artifact');
  const GetterMode = report.oneOf('mode', input.GetterMode, ['any', 'file', 'dir']);
  const fileName = GetterMode === 'file' ? (GetterSource.split('?', 1)[0]?.split('/').at(-1) ?? '') : '';
  const RelativeDest = checkInside('destination', input.RelativeDest || `local/${fileName}`, 1, report);
  const artifact = { GetterSource, GetterOptions, GetterHeaders, GetterMode, GetterInsecure, RelativeDest, Chown };
  const problem = GetterSource === '' ? 'source is missing' : artifactProblem(artifact);
  if (problem) report.refuse(problem);
  return artifact;
}

export function parseTaskFiles(
  input: TaskInput,
  report: Report,
): Pick<TaskSpec, 'Templates' | 'Artifacts' | 'DispatchPayload'> {
  const Templates = (input.Templates ?? []).map((template) => parseTemplate(template, report));
  report.distinct(
    'template destination',
    Templates.map(({ DestPath }) => DestPath),
  );
  const file = input.DispatchPayload?.File;
  return {
    Templates,
    Artifacts: (input.Artifacts ?? []).map((artifact) => parseArtifact(artifact, report)),
    DispatchPayload: file ? { File: checkInside('dispatch_payload file', file, 2, report) } : null,
  };
}
