// Each pattern is bounded by itself, but a job may hold thousands, and each is tried on every node.
import { compilePattern, compilingWeight, MAX_PATTERN_WEIGHT } from './pattern.js';
import { resolveTarget, type NodeFacts } from './target.js';

/**
 * Instructions times characters. It allows a pattern of 100 on 5,000 names of 50. Ordinary patterns give up on a text
 * early and need a small part of it; the worst take about 1.5 s, once, since verdicts are remembered.
 */
const MAX_MATCHING_WORK = 25_000_000;
/** Compiling an instruction takes as long as running it on this many characters. */
const COMPILING_WORK = 50;

interface Test {
  readonly LTarget?: string;
  readonly Operand?: string;
  readonly RTarget?: string;
}

/** A job, a group or a task, as sent or as stored. */
interface Block {
  readonly Constraints?: readonly Test[];
  readonly Affinities?: readonly Test[];
  readonly TaskGroups?: readonly Block[];
  readonly Tasks?: readonly Block[];
}

function patternTests({ Constraints = [], Affinities = [], TaskGroups = [], Tasks = [] }: Block): Test[] {
  const own = [...Constraints, ...Affinities].filter(({ Operand }) => Operand === 'regexp');
  return [...own, ...[...TaskGroups, ...Tasks].flatMap(patternTests)];
}

/** Why compiling the job's patterns would take too long, if it would. */
export function excessPatterns(job: Block): string | null {
  let weight = 0;
  for (const source of new Set(patternTests(job).map(({ RTarget = '' }) => RTarget))) {
    weight += compilingWeight(source);
    if (weight > MAX_PATTERN_WEIGHT) {
      return `the job's regular expressions together take more than ${MAX_PATTERN_WEIGHT} instructions; use fewer, or smaller counts`;
    }
  }
  return null;
}

/** Why trying the job's patterns on the nodes would take too long, if it would. */
export function excessMatching(job: Block, nodesOf: () => readonly NodeFacts[]): string | null {
  const tests = patternTests(job);
  const nodes = tests.length > 0 ? nodesOf() : [];
  const tried = new Map<string, { readonly size: number; readonly texts: Set<string> }>();
  let work = 0;
  for (const { LTarget = '', RTarget = '' } of tests) {
    for (const node of nodes) {
      const [text, source] = [resolveTarget(LTarget, node), resolveTarget(RTarget, node)];
      if (text === undefined || source === undefined) continue;
      let trial = tried.get(source);
      if (!trial) {
        const pattern = compilePattern(source);
        trial = { size: typeof pattern === 'string' ? 0 : pattern.programSize(), texts: new Set() };
        tried.set(source, trial);
        work += compilingWeight(source) * COMPILING_WORK;
      }
      if (!trial.texts.has(text)) work += trial.size * (text.length + 1);
      trial.texts.add(text);
      if (work > MAX_MATCHING_WORK) {
        return `the job's regular expressions are too large to try on ${nodes.length} nodes; use smaller ones, or compare a short attribute that many nodes share, such as a class`;
      }
    }
  }
  return null;
}
