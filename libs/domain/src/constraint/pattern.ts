import { RE2JS } from 're2js';

/** Far more patterns than a region's jobs use. Beyond it the oldest is dropped, and compiled again when needed. */
const MAX_CACHED_PATTERNS = 256;
/** Matching is linear in the text times the program, and repeats such as `.{1000}` make a short pattern a long program. */
const MAX_PROGRAM_SIZE = 5000;
/** Bounds the time to compile, before the program's size is known. */
const MAX_PATTERN_LENGTH = 1024;

const cache = new Map<string, RE2JS | string>();

function compile(source: string): RE2JS | string {
  try {
    const pattern = RE2JS.compile(source);
    return pattern.programSize() > MAX_PROGRAM_SIZE ? 'it repeats too much; use smaller counts' : pattern;
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

/** The pattern in Go's syntax, or the reason why it is not one. */
export function compilePattern(source: string): RE2JS | string {
  if (source.length > MAX_PATTERN_LENGTH) return `it is longer than ${MAX_PATTERN_LENGTH} characters`;
  let pattern = cache.get(source);
  if (pattern === undefined) {
    pattern = compile(source);
    const [oldest] = cache.keys();
    if (oldest !== undefined && cache.size >= MAX_CACHED_PATTERNS) cache.delete(oldest);
    cache.set(source, pattern);
  }
  return pattern;
}

export function matchesPattern(text: string, source: string): boolean {
  const pattern = compilePattern(source);
  return typeof pattern !== 'string' && pattern.matcher(text).find();
}
