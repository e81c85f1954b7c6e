import { describePath } from './lenient.js';
import { MAX_DEPTH, MAX_PATH_LENGTH, MAX_VALUES } from './limits.js';
import type { Report } from './report.js';

/**
 * Refuses what no field of a job may hold, wherever it is.
 * Returns false if the value is too large or too deep for the recursive code that follows.
 */
export function screen(job: unknown, report: Report, maxValues = MAX_VALUES): boolean {
  const path: (string | number)[] = [];
  let values = 0;

  function refuseHere(text: string): void {
    report.refuse(`${describePath(path) || 'the job'}: ${text}`);
  }

  function visit(value: unknown, pathLength: number): boolean {
    if (pathLength > MAX_PATH_LENGTH) {
      refuseHere(`a key and the keys above it may have at most ${MAX_PATH_LENGTH} characters`);
      return false;
    }
    if (++values > maxValues) {
      report.refuse(`the job has more than ${MAX_VALUES} fields and list items; split it into several jobs`);
      return false;
    }
    if (typeof value === 'string' && value.includes('\0')) refuseHere('text may not contain a NUL character');
    if (typeof value === 'number' && !Number.isFinite(value)) refuseHere('the number is out of range');
    if (['bigint', 'function', 'symbol'].includes(typeof value)) refuseHere('expected a JSON value');
    if (typeof value !== 'object' || value === null) return true;
    if (path.length >= MAX_DEPTH) {
      refuseHere(`nested more than ${MAX_DEPTH} levels deep`);
      return false;
    }
    for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(key);
      if (key === '__proto__') refuseHere('this key is reserved');
      if (typeof key === 'string' && key.includes('\0')) refuseHere('a key may not contain a NUL character');
      if (!visit(member, pathLength + String(key).length)) return false;
      path.pop();
    }
    return true;
  }

  return visit(job, 0);
}
