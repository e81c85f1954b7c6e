import type { z } from 'zod';
import type { History } from './history.js';

/** Something that is stored or sent with a version. */
export interface Kind {
  /** `job`, `node` or `allocation` for a document; for a record, its family and type, as in `event/JobRegistered`. */
  readonly name: string;
  readonly history: History;
  /** Its present schemas. A record has one; a document has one for each place that holds more or less of it. */
  readonly forms: readonly Form[];
}

export interface Form {
  /** The value's own fields. */
  readonly fields: z.ZodType;
  /** What reads it from any version. */
  readonly reader: z.ZodType;
}

/** What a reader stands for where it is embedded in another schema. */
export interface Embedded {
  readonly name: string;
  /** A document's one kind, or a family's many. */
  readonly kinds: readonly Kind[];
  /** Throws `DecodeError` for a type that it does not know. */
  resolve(value: unknown): { readonly kind: Kind; readonly fields: z.ZodType };
}

export interface VersionName {
  readonly type: string;
  readonly version: number;
}

const kinds: (Kind & { forms: Form[] })[] = [];
const readers = new WeakMap<object, Embedded>();
let witness: ((met: VersionName) => void) | undefined;

/** Only `document` and `family` call this, and nothing else makes a versioned reader, so no kind can be left out. */
export function enrol(name: string, history: History, form: Form): Kind {
  const known = kinds.find((kind) => kind.name === name && kind.history === history);
  const kind = known ?? { name, history, forms: [] };
  if (!known) kinds.push(kind);
  kind.forms.push(form);
  return kind;
}

export function enrolReader(reader: z.ZodType, embedded: Embedded): void {
  readers.set(reader, embedded);
}

/** Every kind that the modules of this process have declared. */
export function catalogue(): readonly Kind[] {
  return kinds;
}

export function embeddedBy(schema: object): Embedded | undefined {
  return readers.get(schema);
}

/** Runs `read`, which must not wait, and tells `onMet` of each old version that it upcasts. */
export function notingOldVersions<Value>(onMet: (met: VersionName) => void, read: () => Value): Value {
  const outer = witness;
  witness = onMet;
  try {
    return read();
  } finally {
    witness = outer;
  }
}

export function noteOldVersion(type: string, version: number): void {
  witness?.({ type, version });
}

/** Versions without repeats. */
export class VersionSet {
  private readonly byKey = new Map<string, VersionName>();

  readonly add = (name: VersionName): void => void this.byKey.set(versionKeyOf(name), name);

  /** In a fixed order. */
  all(): VersionName[] {
    return [...this.byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, name]) => name);
  }
}

export function versionKeyOf({ type, version }: VersionName): string {
  return `${type}@${version}`;
}
