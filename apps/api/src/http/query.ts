import { badRequest, quote } from './errors.js';

const TRUE = new Set(['', '1', 't', 'T', 'true', 'True', 'TRUE']);
const FALSE = new Set(['0', 'f', 'F', 'false', 'False', 'FALSE']);

const UNIT_MS = new Map([
  ['ns', 1e-6],
  ['us', 1e-3],
  ['µs', 1e-3],
  ['ms', 1],
  ['s', 1000],
  ['m', 60_000],
  ['h', 3_600_000],
]);
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;
/** For the OpenAPI document. */
export const DURATION_FORM = `^(?:0|(?:${DURATION_PART.source})+)$`;

/** A request's query string. A value that cannot be read is a 400 that names its parameter. */
export class Query {
  private readonly values: URLSearchParams;

  constructor(url: string) {
    const start = url.indexOf('?');
    this.values = new URLSearchParams(start < 0 ? '' : url.slice(start + 1));
  }

  /** Undefined when it is absent or empty. */
  text(name: string): string | undefined {
    return this.values.get(name) || undefined;
  }

  /** Every value of a parameter that may be repeated, but for empty ones. */
  all(name: string): string[] {
    return this.values.getAll(name).filter((value) => value !== '');
  }

  /** A flag without a value, such as `?stale`, is true. */
  flag(name: string, fallback = false): boolean {
    const value = this.values.get(name);
    if (value === null) return fallback;
    if (TRUE.has(value) || FALSE.has(value)) return TRUE.has(value);
    throw invalid(name, value, 'true or false');
  }

  whole(name: string): number | undefined {
    const value = this.text(name);
    if (value === undefined) return undefined;
    if (!/^\d{1,20}$/.test(value)) throw invalid(name, value, 'a whole number, zero or more');
    return Math.min(Number(value), Number.MAX_SAFE_INTEGER);
  }

  /** In Go's notation: `500ms`, `1m30s`. */
  durationMs(name: string): number | undefined {
    const value = this.text(name);
    if (value === undefined) return undefined;
    if (value === '0') return 0;
    let read = 0;
    let totalMs = 0;
    for (const [part, amount, unit = ''] of value.matchAll(DURATION_PART)) {
      read += part.length;
      totalMs += Number(amount) * (UNIT_MS.get(unit) ?? 0);
    }
    if (read !== value.length) throw invalid(name, value, 'a duration with a unit, such as 30s or 500ms');
    return totalMs;
  }

  /** The query string without some of its parameters. */
  without(...names: string[]): string {
    if (this.values.size === 0) return '';
    return new URLSearchParams([...this.values].filter(([name]) => !names.includes(name))).toString();
  }
}

function invalid(name: string, value: string, expected: string): Error {
  return badRequest(`Invalid value ${quote(value)} for "${name}": expected ${expected}`);
}
