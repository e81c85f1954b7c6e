/** `semver` has no `~>`, and orders prereleases like any other version. */
export type VersionDialect = 'version' | 'semver';

interface Version {
  readonly numbers: readonly number[];
  readonly prerelease: readonly string[];
}

interface Bound {
  readonly operator: string;
  readonly version: Version;
}

/** Longer text is no version, which also bounds the work of the patterns below. */
const MAX_VERSION_LENGTH = 128;
const VERSION_PATTERN = /^v?(\d+(?:\.\d+)*)(?:-([\w.~-]+)|([A-Za-z~][\w.~-]*))?(?:\+[\w.~-]+)?$/;
const OPERATOR_PATTERN = /^(?:~>|[<>!]=|[<>=])?/;
const DIGITS = /^\d+$/;

function parseVersion(text: string): Version | undefined {
  const match = text.length <= MAX_VERSION_LENGTH && VERSION_PATTERN.exec(text);
  if (!match) return undefined;
  const [, numbers = '', afterDash, attached] = match;
  return { numbers: numbers.split('.').map(Number), prerelease: (afterDash ?? attached)?.split('.') ?? [] };
}

/** Parses a range such as `>= 1.2, < 2.0`. */
export function parseRange(text: string, dialect: VersionDialect): Bound[] | undefined {
  const bounds: Bound[] = [];
  for (const clause of text.split(',').map((part) => part.trim())) {
    const operator = OPERATOR_PATTERN.exec(clause)?.[0] ?? '';
    const version = parseVersion(clause.slice(operator.length).trim());
    if (!version || (dialect === 'semver' && operator === '~>')) return undefined;
    bounds.push({ operator, version });
  }
  return bounds;
}

function compareNumbers(a: Version, b: Version, length = Math.max(a.numbers.length, b.numbers.length)): number {
  for (let index = 0; index < length; index++) {
    const difference = (a.numbers[index] ?? 0) - (b.numbers[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

function compareIdentifiers(a: string, b: string): number {
  const [aIsNumber, bIsNumber] = [DIGITS.test(a), DIGITS.test(b)];
  if (aIsNumber && bIsNumber) return Number(a) - Number(b);
  if (aIsNumber !== bIsNumber) return aIsNumber ? -1 : 1;
  return a < b ? -1 : Number(a > b);
}

function comparePrereleases(a: readonly string[], b: readonly string[]): number {
  // A release comes after all of its prereleases.
  if (a.length === 0 || b.length === 0) return b.length - a.length;
  for (const [index, identifier] of a.slice(0, b.length).entries()) {
    const order = compareIdentifiers(identifier, b[index] ?? '');
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

function isWithin(actual: Version, { operator, version }: Bound, dialect: VersionDialect): boolean {
  const order = compareNumbers(actual, version) || comparePrereleases(actual.prerelease, version.prerelease);
  if (operator === '' || operator === '=') return order === 0;
  if (operator === '!=') return order !== 0;
  const isPrerelease = actual.prerelease.length > 0;
  const wantsPrerelease = version.prerelease.length > 0;
  // With `version`, a prerelease satisfies only a bound that names a prerelease of the same release.
  if (dialect === 'version' && isPrerelease && !(wantsPrerelease && compareNumbers(actual, version) === 0))
    return false;
  if (operator === '~>') {
    const sameSeries = compareNumbers(actual, version, version.numbers.length - 1) === 0;
    return order >= 0 && sameSeries && isPrerelease === wantsPrerelease;
  }
  if (order === 0) return operator.endsWith('=');
  return operator.startsWith(order < 0 ? '<' : '>');
}

function isInRange(text: string, range: string, dialect: VersionDialect): boolean {
  const actual = parseVersion(text);
  return (
    actual !== undefined && (parseRange(range, dialect)?.every((bound) => isWithin(actual, bound, dialect)) ?? false)
  );
}

/** One range is put to node after node, and most run the same version. */
let last = { text: '', range: '', dialect: '', holds: false };

export function satisfiesRange(text: string, range: string, dialect: VersionDialect): boolean {
  if (last.text !== text || last.range !== range || last.dialect !== dialect) {
    last = { text, range, dialect, holds: isInRange(text, range, dialect) };
  }
  return last.holds;
}
