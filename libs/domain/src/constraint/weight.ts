/** What any compiled pattern holds, in instructions. */
const BASE_WEIGHT = 32;
/** A class such as `\pL` is one instruction, with hundreds of ranges. */
const UNICODE_CLASS_WEIGHT = 16;
/** Ignoring case, a range is compiled one code point at a time. */
const FOLDED_CODE_POINTS_PER_WEIGHT = 32;
/** No later code point has another case. */
const LAST_FOLDED_CODE_POINT = 0x1e943;
/** RE2's own limit. It also keeps a count of many digits finite. */
const MAX_REPEAT = 1000;

/** Quoted text, an escape, a class, a count, flags, or one character. Ends are optional, so nothing is read twice. */
const TOKEN =
  /\\Q(?:(?!\\E).)*(?:\\E)?|\\[pPx]\{[^}]*\}?|\\[pP]?.|\[\^?\]?(?:\[:\^?[a-z]{1,6}:\]|\\.|[^\]])*\]?|\{(0|[1-9]\d{0,8})(?:,(0|[1-9]\d{0,8})?)?\}|\(\?[a-zA-Z-]{0,1024}\)|./gsu;
const IGNORES_CASE = /\(\?[msU]{0,1024}i/;
const RANGE_END = /-(?:\\x\{([\da-fA-F]+)|\\?(.))/gsu;

function foldingWeight(source: string): number {
  if (!IGNORES_CASE.test(source)) return 0;
  let codePoints = 0;
  // A range may end in the dash itself, which must not hide the next one.
  for (const [, hex, character = ''] of source.replaceAll(/-+/g, '-').matchAll(RANGE_END)) {
    codePoints += Math.min(hex ? parseInt(hex, 16) : (character.codePointAt(0) ?? 0), LAST_FOLDED_CODE_POINT);
  }
  return Math.floor(codePoints / FOLDED_CODE_POINTS_PER_WEIGHT);
}

function weightOfAtom(token: string): number {
  if (token.startsWith('\\Q')) return token.length;
  return 1 + (token.match(/\\[pP]/g)?.length ?? 0) * UNICODE_CLASS_WEIGHT;
}

/**
 * About how many instructions a pattern compiles to, without compiling it: a thousand characters can ask for a million,
 * which takes seconds and hundreds of megabytes. A malformed pattern is left for the compiler to refuse.
 */
export function weighPattern(source: string): number {
  const outerWeights: number[] = [];
  let weight = 0;
  /** What a count would repeat. */
  let last = 0;
  for (const [token, least, most] of source.matchAll(TOKEN)) {
    if (token === '(') {
      outerWeights.push(weight);
      [weight, last] = [0, 0];
    } else if (token === ')') {
      last = weight + 2;
      weight = (outerWeights.pop() ?? 0) + last;
    } else if (least !== undefined) {
      const copies = Math.min(Math.max(Number(most ?? least), 1), MAX_REPEAT);
      // Each optional copy needs a branch.
      const repeated = last * copies + Math.max(0, copies - Number(least));
      [weight, last] = [weight + repeated - last, repeated];
    } else if (/^(?:[*+?]|\(\?.*|\\Q\\E)$/s.test(token)) {
      // These are no atoms: a count after them repeats what came before.
      [weight, last] = [weight + 1, last + 1];
    } else {
      last = weightOfAtom(token);
      weight += last;
    }
    if (weight > Number.MAX_SAFE_INTEGER) return Infinity;
  }
  return outerWeights.reduce((sum, outer) => sum + outer, BASE_WEIGHT + weight + foldingWeight(source));
}
