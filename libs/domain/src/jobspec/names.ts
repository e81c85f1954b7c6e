import { quote } from './format.js';
import { MAX_NAME_BYTES } from './limits.js';
import type { Report } from './report.js';

/** Control characters, and halves of surrogate pairs, which would not survive being stored as UTF-8. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;
const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

export function isPrintable(text: string): boolean {
  return !UNPRINTABLE.test(text);
}

/** For any name that is shown in a terminal, stored in a column or used as a key. Returns it. */
export function checkName(field: string, name: string, report: Report, maxBytes = MAX_NAME_BYTES): string {
  if (name === '') report.refuse(`${field} is missing`);
  else if (byteLength(name) > maxBytes) report.refuse(`${field} is longer than ${maxBytes} bytes`);
  else if (!isPrintable(name)) report.refuse(`${field} may not contain control characters or broken Unicode`);
  // `constructor` and its kin would be found in any plain object that is keyed by name.
  else if (name in Object.prototype || name === '.' || name === '..') {
    report.refuse(`${field} ${quote(name)} is reserved; choose another`);
  }
  return name;
}

/** A task's name is also its directory, beside the shared `alloc`, on a disk that may ignore case. */
export function checkTaskName(name: string, report: Report): string {
  if (/[/\\]/.test(name)) report.refuse('name may not contain a slash or a backslash, since it names a directory');
  if (name.toLowerCase() === 'alloc') report.refuse(`name ${quote(name)} is reserved for the shared directory`);
  return checkName('name', name, report);
}
