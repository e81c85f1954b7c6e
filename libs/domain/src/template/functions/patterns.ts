import type { Matcher } from 're2js';
import { compilePattern, compilingWeight } from '../../constraint/pattern.js';
import { Fault } from '../language/errors.js';
import type { Meter } from '../language/meter.js';
import { fixed, integer, ofText, text, type Functions } from '../language/signature.js';

/** One search may take the length of the text times the size of the program. */
const MATCH_WORK_PER_STEP = 8;

/** Gives the one matcher, at each match in turn. As in Go, an empty match right after another does not count. */
function* matches(source: string, given: string, meter: Meter): Generator<Matcher> {
  const pattern = compilePattern(source);
  if (typeof pattern === 'string') throw new Fault('the regular expression is invalid, or too large');
  meter.step(compilingWeight(source) + (pattern.programSize() * given.length) / MATCH_WORK_PER_STEP);
  const matcher = pattern.matcher(given);
  for (let lastEnd = -1; matcher.find(); lastEnd = matcher.end()) {
    // Each search may read to the end, and does not say whether it did.
    meter.checkTime();
    if (matcher.end() !== lastEnd) yield matcher;
  }
}

function groupOf(matcher: Matcher, name: string): string {
  try {
    return matcher.group(/^\d+$/.test(name) ? Number(name) : name) ?? '';
  } catch {
    return ''; // Go takes an unknown group for an empty one.
  }
}

function replaceAll(source: string, given: string, replacement: string, meter: Meter): string {
  let [result, at] = ['', 0];
  for (const matcher of matches(source, given, meter)) {
    meter.afford(replacement.length);
    result += given.slice(at, matcher.start());
    result += replacement.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      const group = name === undefined ? '$' : groupOf(matcher, name);
      meter.step();
      meter.afford(group.length);
      return group;
    });
    at = matcher.end();
  }
  return result + given.slice(at);
}

function findAll(source: string, given: string, limit: number, meter: Meter): string[] {
  const found: string[] = [];
  for (const matcher of matches(source, given, meter)) {
    if (found.length === limit) break;
    found.push(groupOf(matcher, '0'));
  }
  return found;
}

function splitAt(source: string, given: string, limit: number, meter: Meter): string[] {
  const parts: string[] = [];
  let at = 0;
  for (const matcher of matches(source, given, meter)) {
    if (parts.length === limit - 1 || matcher.start() === given.length) break;
    if (matcher.end() > 0) parts.push(given.slice(at, matcher.start()));
    at = matcher.end();
  }
  return limit === 0 ? [] : [...parts, given.slice(at)];
}

const match = fixed([text, text], ([source, given], { meter }) => !matches(source, given, meter).next().done);

export const patternFunctions: Functions = {
  regexMatch: match,
  regexReplaceAll: fixed([text, text, text], ([source, replacement, given], { meter }) =>
    replaceAll(source, given, replacement, meter),
  ),
  sprig_regexMatch: match,
  sprig_regexFind: fixed([text, text], ([source, given], { meter }) => findAll(source, given, 1, meter)[0] ?? ''),
  sprig_regexFindAll: fixed([text, text, integer], (args, { meter }) => findAll(...args, meter)),
  sprig_regexSplit: fixed([text, text, integer], (args, { meter }) => splitAt(...args, meter)),
  sprig_regexReplaceAll: fixed([text, text, text], (args, { meter }) => replaceAll(...args, meter)),
  sprig_regexReplaceAllLiteral: fixed([text, text, text], ([source, given, replacement], { meter }) =>
    replaceAll(source, given, replacement.split('$').join('$$'), meter),
  ),
  sprig_regexQuoteMeta: ofText((given) => given.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
};
