import { asInteger } from './convert.js';
import { Problem, quote } from './errors.js';
import type { Value } from './value.js';

const UNIT_NS = new Map([
  ['ns', 1n],
  ['us', 1000n],
  ['µs', 1000n],
  ['μs', 1000n],
  ['ms', 10n ** 6n],
  ['s', 10n ** 9n],
  ['m', 60n * 10n ** 9n],
  ['h', 3600n * 10n ** 9n],
]);
/** Several times the longest duration that makes sense. */
const MAX_DURATION_LENGTH = 128;

function parseDuration(text: string): bigint {
  const invalid = (): Problem =>
    new Problem(`${quote(text)} is not a duration. Write numbers with the units ms, s, m or h, as in "1h30m"`);
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0n;
  if (unsigned === '' || text.length > MAX_DURATION_LENGTH) throw invalid();
  let totalNs = 0n;
  for (const [all, whole = '', fraction = '', unit = ''] of unsigned.matchAll(/(\d*)(?:\.(\d*))?([^\d.]*)/g)) {
    if (all === '') break;
    const unitNs = UNIT_NS.get(unit);
    if (unitNs === undefined || whole + fraction === '') throw invalid();
    totalNs += (BigInt(whole + fraction) * unitNs) / 10n ** BigInt(fraction.length);
  }
  return text.startsWith('-') ? -totalNs : totalNs;
}

/** A duration in Go's syntax, or a number of nanoseconds. */
export function asDurationNs(value: Value): bigint {
  const ns = typeof value === 'string' ? parseDuration(value) : asInteger(value);
  if (BigInt.asIntN(64, ns) !== ns) throw new Problem('the duration is longer than the limit of 292 years');
  return ns;
}
