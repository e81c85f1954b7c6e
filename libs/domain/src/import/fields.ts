import { describePath, isRecord } from '../jobspec/lenient.js';

export type Json = Record<string, unknown>;

/** Stands for an id that was not given. Clients expect the form of a UUID. */
export const NO_ID = '00000000-0000-0000-0000-000000000000';

/** Within the years that RFC 3339 can write. */
const LATEST_MS = Date.UTC(9999, 0);

/**
 * One of Nomad's JSON objects, read as its server reads it: keys match in any case, and null counts as absent.
 * No read fails. A value of the wrong type counts as absent too, and is noted in `problems`.
 */
export class Fields {
  readonly json: Json;
  private readonly byName = new Map<string, unknown>();

  constructor(
    value: unknown,
    readonly problems = new Set<string>(),
    private readonly path: readonly PropertyKey[] = [],
  ) {
    this.json = isRecord(value) ? value : {};
    if (this.json !== value && value !== undefined && value !== null) this.note([], 'an object');
    for (const [name, member] of Object.entries(this.json)) {
      if (member !== null && member !== undefined) this.byName.set(name.toLowerCase(), member);
    }
  }

  get(name: string): unknown {
    return this.byName.get(name.toLowerCase());
  }

  has(name: string): boolean {
    return this.byName.has(name.toLowerCase());
  }

  /** Whether the key is there, even as null. */
  mentions(name: string): boolean {
    return Object.hasOwn(this.json, name) || this.has(name);
  }

  text(name: string): string {
    return this.typed(name, 'text', (value) => typeof value === 'string') ?? '';
  }

  flag(name: string): boolean | undefined {
    return this.typed(name, 'true or false', (value) => typeof value === 'boolean');
  }

  integer(name: string): number {
    return this.typed(name, 'a whole number', (value): value is number => Number.isSafeInteger(value)) ?? 0;
  }

  whole(name: string, max = 2 ** 31 - 1): number {
    const fits = (value: unknown): value is number =>
      typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= max;
    return this.typed(name, `a whole number from 0 to ${max}`, fits) ?? 0;
  }

  /** From nanoseconds since 1970 or from RFC 3339. Null for Go's zero values. */
  timeMs(name: string): number | null {
    const value = this.get(name) || 0;
    const ms =
      typeof value === 'number' ? Math.floor(value / 1e6) : typeof value === 'string' ? Date.parse(value) : NaN;
    if (!(ms <= LATEST_MS)) this.note([name], 'a time');
    return ms > 0 && ms <= LATEST_MS ? ms : null;
  }

  object(name: string): Fields {
    return this.child(this.get(name), name);
  }

  list(name: string): Fields[] {
    return (this.typed(name, 'a list', Array.isArray) ?? []).map((item, index) => this.child(item, name, index));
  }

  /** A map whose values are objects. */
  entries(name: string): [string, Fields][] {
    return Object.entries(this.object(name).json).map(([key, value]) => [key, this.child(value, name, key)]);
  }

  /** A map whose values are text. A number or a boolean may stand for it. */
  labels(name: string): Record<string, string> {
    const entries = Object.entries(this.object(name).json).map(([key, value]): [string, string] => {
      if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean')
        return [key, `${value}`];
      if (value !== null) this.note([name, key], 'text');
      return [key, ''];
    });
    return Object.fromEntries(entries);
  }

  /** A copy with these fields in place of its own, however those were spelled. Undefined removes one. */
  with(patch: Json): Fields {
    const replaced = new Set(Object.keys(patch).map((name) => name.toLowerCase()));
    const kept = Object.entries(this.json).filter(([name]) => !replaced.has(name.toLowerCase()));
    const added = Object.entries(patch).filter(([, value]) => value !== undefined);
    return new Fields(Object.fromEntries([...kept, ...added]), this.problems, this.path);
  }

  /** The patch that patches the items of a list; null if `patchOf` leaves them all alone. */
  patchEach(name: string, patchOf: (item: Fields) => Json | null): Json | null {
    const items = this.get(name);
    if (!Array.isArray(items)) return null;
    const patched = this.list(name).map((item, index): unknown => {
      const patch = isRecord(items[index]) ? patchOf(item) : null;
      return patch ? item.with(patch).json : items[index];
    });
    return patched.some((item, index) => item !== items[index]) ? { [name]: patched } : null;
  }

  private child(value: unknown, ...steps: PropertyKey[]): Fields {
    return new Fields(value, this.problems, [...this.path, ...steps]);
  }

  private typed<Value>(name: string, expected: string, fits: (value: unknown) => value is Value): Value | undefined {
    const value = this.get(name);
    if (fits(value)) return value;
    if (value !== undefined) this.note([name], expected);
    return undefined;
  }

  private note(steps: readonly PropertyKey[], expected: string): void {
    this.problems.add(`${describePath([...this.path, ...steps]) || 'the object'}: expected ${expected}`);
  }
}
