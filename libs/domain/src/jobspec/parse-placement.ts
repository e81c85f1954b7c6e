import { describeConstraint, OPERANDS } from '../constraint/constraint.js';
import { compilePattern } from '../constraint/pattern.js';
import { isKnownReference, isReference } from '../constraint/target.js';
import { parseRange } from '../constraint/version.js';
import { quote } from './format.js';
import type { ConstraintInput, JobInput, SpreadInput } from './input.js';
import { MAX_TARGET_LENGTH } from './limits.js';
import type { Report } from './report.js';
import type { Affinity, Constraint, JobType, Spread } from './spec.js';

const DEFAULT_WEIGHT = 50;
const SPELLINGS_OF_FALSE = new Set(['false', 'f', '0']);

function warnIfUnknown(target: string, report: Report): void {
  if (isReference(target) && !isKnownReference(target)) {
    report.warn(
      `no node has a value for ${quote(target)}; use \${attr.NAME}, \${meta.NAME} or a field such as \${node.class}`,
    );
  }
}

function problemWith({ LTarget, Operand, RTarget }: Constraint): string | undefined {
  if (!OPERANDS.includes(Operand)) return `operator must be one of ${OPERANDS.join(' ')}`;
  if (Math.max(LTarget.length, RTarget.length) > MAX_TARGET_LENGTH)
    return `attribute and value may have at most ${MAX_TARGET_LENGTH} characters`;
  if (Operand === 'distinct_hosts') return undefined;
  if (LTarget === '') return 'attribute is missing';
  if (Operand === 'distinct_property') {
    return /^([1-9]\d{0,8})?$/.test(RTarget) ? undefined : 'value must be a whole number of at least 1';
  }
  if (Operand === 'is_set' || Operand === 'is_not_set') return RTarget === '' ? undefined : `${Operand} takes no value`;
  if (RTarget === '') return 'value is missing';
  if (isReference(RTarget)) return undefined;
  if (Operand === 'regexp') {
    const pattern = compilePattern(RTarget);
    if (typeof pattern === 'string') return `the regular expression cannot be used: ${quote(pattern)}`;
  }
  if ((Operand === 'version' || Operand === 'semver') && !parseRange(RTarget, Operand)) {
    return `value must be a ${Operand} range such as ">= 1.2.0, < 2.0.0"`;
  }
  return undefined;
}

export function parseConstraints(
  inputs: ConstraintInput[] | undefined,
  level: 'job' | 'group' | 'task',
  outer: Report,
): Constraint[] {
  return (inputs ?? []).flatMap(({ LTarget = '', Operand = '', RTarget = '' }) => {
    // `distinct_hosts = false` asks for nothing, so placement can go by the operand alone.
    if (Operand === 'distinct_hosts' && SPELLINGS_OF_FALSE.has(RTarget.toLowerCase())) return [];
    const constraint = { LTarget, Operand, RTarget };
    const report = outer.within('constraint', describeConstraint(constraint).trim());
    const problem = problemWith(constraint);
    if (problem) report.refuse(problem);
    if (level === 'task' && Operand.startsWith('distinct_')) report.refuse('move it to the group or the job');
    warnIfUnknown(LTarget, report);
    warnIfUnknown(RTarget, report);
    return [constraint];
  });
}

export function parseAffinities(inputs: JobInput['Affinities'], outer: Report): Affinity[] {
  return (inputs ?? []).map(({ LTarget = '', Operand = '', RTarget = '', Weight = DEFAULT_WEIGHT }) => {
    const condition = { LTarget, Operand, RTarget };
    const report = outer.within('affinity', describeConstraint(condition).trim());
    const problem = Operand.startsWith('distinct_') ? `${Operand} is for a constraint` : problemWith(condition);
    if (problem) report.refuse(problem);
    if (Weight === 0) report.refuse('weight must not be 0');
    warnIfUnknown(LTarget, report);
    warnIfUnknown(RTarget, report);
    return { ...condition, Weight: report.inRange('weight', Weight, -100, 100) };
  });
}

/** For a job that runs on every node that suits it, and so has no choice to steer. */
export function refusePreferences(
  block: Pick<JobInput, 'Affinities' | 'Spreads'>,
  type: JobType,
  report: Report,
): void {
  if (block.Spreads?.length) report.refuse(`a ${type} job cannot have a spread block; remove it`);
  if (block.Affinities?.length) report.refuse(`a ${type} job cannot have an affinity block; use a constraint`);
}

function parseSpread(
  { Attribute = '', Weight = DEFAULT_WEIGHT, SpreadTarget = [] }: SpreadInput,
  outer: Report,
): Spread {
  const report = outer.within('spread', Attribute);
  if (Attribute === '') report.refuse('attribute is missing');
  warnIfUnknown(Attribute, report);
  const targets = SpreadTarget.map(({ Value = '', Percent = 0 }) => ({
    Value,
    Percent: report.inRange('percent', Percent, 0, 100),
  }));
  report.distinct(
    'target',
    targets.map((target) => target.Value),
  );
  const total = targets.reduce((sum, target) => sum + target.Percent, 0);
  if (total > 100) report.refuse(`the targets add up to ${total} percent, which is more than 100`);
  return { Attribute, Weight: report.inRange('weight', Weight, 1, 100), SpreadTarget: targets };
}

export function parseSpreads(inputs: SpreadInput[] | undefined, report: Report): Spread[] {
  return (inputs ?? []).map((input) => parseSpread(input, report));
}
