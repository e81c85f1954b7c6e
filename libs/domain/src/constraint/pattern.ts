import { RE2JS } from 're2js';
import { weighPattern } from './weight.js';

/** Matching is linear in the text times the program, and repeats such as `.{1000}` make a short pattern a long program. */
const MAX_PROGRAM_SIZE = 5000;
const MAX_PATTERN_LENGTH = 1024;
/** For one pattern, and for all those of a job or a filter together. Compiling this much takes about 50 ms. */
export const MAX_PATTERN_WEIGHT = 20_000;
/** Some tens of megabytes at worst, and thousands of ordinary patterns. */
const MAX_CACHED_WEIGHT = 10 * MAX_PATTERN_WEIGHT;
/** Enough for a few patterns on every name of the largest region. */
const MAX_REMEMBERED_CHARACTERS = 16 * 1024 * 1024;
const CHARACTERS_PER_VERDICT = 64;

const TOO_HEAVY = 'it repeats too much, or ignores case over very wide ranges; use smaller counts and ranges';

const cache = new Map<string, RE2JS | string>();
let cachedWeight = 0;
/** By pattern and text. Placement asks the same of every node at every pass. */
const verdicts = new Map<string, Map<string, boolean>>();
let rememberedCharacters = 0;

function compile(source: string): RE2JS | string {
  try {
    const pattern = RE2JS.compile(source);
    return pattern.programSize() > MAX_PROGRAM_SIZE ? TOO_HEAVY : pattern;
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

/** The pattern in Go's syntax, or the reason why it is not one. */
export function compilePattern(source: string): RE2JS | string {
  if (source.length > MAX_PATTERN_LENGTH) return `it is longer than ${MAX_PATTERN_LENGTH} characters`;
  const cached = cache.get(source);
  if (cached !== undefined) return cached;
  const weight = weighPattern(source);
  if (weight > MAX_PATTERN_WEIGHT) return TOO_HEAVY;
  const pattern = compile(source);
  cache.set(source, pattern);
  cachedWeight += weight;
  for (const oldest of cache.keys()) {
    if (cachedWeight <= MAX_CACHED_WEIGHT) break;
    cache.delete(oldest);
    cachedWeight -= weighPattern(oldest);
  }
  return pattern;
}

/** What `compilePattern` may spend on it: nothing, if it refuses it unseen. */
export function compilingWeight(source: string): number {
  const weight = source.length > MAX_PATTERN_LENGTH ? Infinity : weighPattern(source);
  return weight > MAX_PATTERN_WEIGHT ? 0 : weight;
}

export function matchesPattern(text: string, source: string): boolean {
  const known = verdicts.get(source)?.get(text);
  if (known !== undefined) return known;
  const pattern = compilePattern(source);
  if (typeof pattern === 'string') return false;
  const verdict = pattern.matcher(text).find();
  rememberedCharacters += text.length + CHARACTERS_PER_VERDICT + (verdicts.has(source) ? 0 : source.length);
  verdicts.set(source, (verdicts.get(source) ?? new Map<string, boolean>()).set(text, verdict));
  if (rememberedCharacters > MAX_REMEMBERED_CHARACTERS) {
    verdicts.clear();
    rememberedCharacters = 0;
  }
  return verdict;
}
