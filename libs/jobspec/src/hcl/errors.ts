import { distance } from 'fastest-levenshtein';
import { describePosition, type Position } from './source.js';

/** Enough of a user's text to recognise it by. */
const MAX_QUOTED_LENGTH = 80;
/** A file can catch errors in a loop, so a suggestion must stay cheap. */
const MAX_CANDIDATES = 200;
const EXCERPT_RADIUS = 80;

/** What is wrong with a value, found by code that does not know where in a file the value is. */
export class Problem extends Error {}

/** A problem that ends the whole evaluation: `try` and `can` do not catch it. */
export class Fatal extends Problem {}

/** The file as a whole is too much work, whatever was under way when that showed. */
export class Exhausted extends Fatal {}

/** What is wrong with a file. Its message is `file:line:column: reason`. */
export class HclError extends Error {
  override readonly name = 'HclError';

  constructor(
    readonly at: Position,
    readonly reason: string,
    readonly fatal = false,
  ) {
    super(`${describePosition(at)}: ${reason}`);
  }

  /** The message, then the line with a mark under the place. */
  get withExcerpt(): string {
    const { source, offset } = this.at;
    const { line, column } = source.locate(offset);
    const before = source.text.slice(offset - Math.min(column - 1, EXCERPT_RADIUS), offset);
    const [after = ''] = source.text.slice(offset, offset + EXCERPT_RADIUS).split(/[\r\n]/, 1);
    const shown = (before + after).replace(/\p{Cc}/gu, ' ');
    return `${this.message}\n  ${line} | ${shown}\n  ${' '.repeat(String(line).length)} | ${' '.repeat(before.length)}^`;
  }
}

/** Gives a problem its place, and leaves other errors as they are. */
export function placed(error: unknown, at: Position, subject?: string): unknown {
  if (!(error instanceof Problem)) return error;
  const { message } = error;
  const reason =
    subject && !(error instanceof Exhausted)
      ? `${subject}: ${message}`
      : message.charAt(0).toUpperCase() + message.slice(1);
  return new HclError(at, reason.replace(/(?<![.?!])$/, '.'), error instanceof Fatal);
}

export function located<Result>(at: Position, subject: string | undefined, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    throw placed(error, at, subject);
  }
}

export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text);
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  if (name.length > MAX_QUOTED_LENGTH) return '';
  let best = '';
  let least = name.length <= 4 ? 2 : 3;
  let seen = 0;
  for (const candidate of candidates) {
    if (++seen > MAX_CANDIDATES) break;
    if (Math.abs(candidate.length - name.length) >= least) continue;
    const [wanted, offered] = [name.toLowerCase(), candidate.toLowerCase()];
    const swapped = wanted.length <= 4 && wanted.split('').sort().join() === offered.split('').sort().join();
    const edits = Math.min(distance(wanted, offered), swapped ? 1 : Infinity);
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best && ` Did you mean ${quote(best)}?`;
}
