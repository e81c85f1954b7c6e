import { z } from 'zod';
import { badRequest, quote } from '../http/index.js';

/** A place in history, as `?at` names it. */
export type Moment = { readonly index: number } | { readonly timeMs: number };

/** Nanoseconds have had this many digits since 1973, and no index will. */
const MIN_NANOSECOND_DIGITS = 18;

const rfc3339 = z.iso.datetime({ offset: true });

export function parseMoment(text: string): Moment {
  if (/^\d{1,20}$/.test(text)) {
    return text.length < MIN_NANOSECOND_DIGITS
      ? { index: Number(text) }
      : { timeMs: Number(BigInt(text) / 1_000_000n) };
  }
  // An offset's plus sign arrives as a space unless the client has escaped it.
  const time = text
    .toUpperCase()
    .replace(/^(.{10}) /, '$1T')
    .replace(' ', '+');
  if (rfc3339.safeParse(time).success) return { timeMs: Date.parse(time) };
  throw badRequest(
    `Invalid value ${quote(text)} for "at": expected an index, a time such as 2030-01-02T15:04:05Z, or Unix nanoseconds`,
  );
}
