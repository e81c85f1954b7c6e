import { z } from 'zod';
import { enrol, enrolReader, noteOldVersion, type Kind } from './catalogue.js';
import { DecodeError, fieldOf, type History, type Upcaster } from './history.js';
import { FIRST_LEVEL, FORMAT_LEVEL } from './level.js';
import { lowerTo } from './lower.js';

export { DecodeError, upcaster, type History, type Upcaster } from './history.js';

function upcast(name: string, { type, version, upcasters }: History, stored: unknown): unknown {
  const storedVersion = fieldOf(stored, 'v');
  if (storedVersion === version || stored === undefined) return stored;
  const first = upcasters.findIndex((step) => step.from === storedVersion);
  if (first < 0) {
    throw new DecodeError(
      `${type} has version ${JSON.stringify(storedVersion)}, and this Drover knows up to ${version}. ` +
        'Upgrade it to the release that wrote the record.',
    );
  }
  noteOldVersion(name, Number(storedVersion));
  const lifted = upcasters
    .slice(first)
    .reduce<object>((value, step) => step.lift({ ...value, v: step.from }), Object(stored));
  return { ...lifted, v: version };
}

/**
 * A document that keeps its version wherever it is embedded: a job, a node or an allocation. The forms of one document
 * share one `history` object.
 */
export function document<Schema extends z.ZodType>(history: History, schema: Schema): z.ZodType<z.output<Schema>> {
  const name = history.type;
  const reader = z.preprocess((stored) => upcast(name, history, stored), schema);
  const kind = enrol(name, history, { fields: schema, reader });
  enrolReader(reader, { name, kinds: [kind], resolve: () => ({ kind, fields: schema }) });
  return reader;
}

/** An event, command or other record. Its version is stamped when it is encoded, so rules never see one. */
export interface RecordKind<Value> extends History {
  readonly schema: z.ZodType<Value>;
}

export function record<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  version: number,
  shape: Shape,
  upcasters: readonly Upcaster[] = [],
): RecordKind<z.output<z.ZodObject<Shape & { type: z.ZodLiteral<Type> }>>> {
  const schema: z.ZodObject<Shape & { type: z.ZodLiteral<Type> }> = z.object(
    Object.assign({ type: z.literal(type) }, shape),
  );
  return { type, version, upcasters, schema };
}

/** A kind of record that no format level before `level` has. */
export function since<Value>(level: number, kind: RecordKind<Value>): RecordKind<Value> {
  return { ...kind, level };
}

export type ValueOf<Kinds extends readonly RecordKind<unknown>[]> = z.output<Kinds[number]['schema']>;

/** The kinds of record that may stand in one place. */
export interface Family<Value> {
  readonly schema: z.ZodType<Value>;
  readonly kinds: readonly Kind[];
  /** The value as it is stored at a format level: with its version. Throws `LevelTooLow`. */
  stamp(value: Value, level?: number): object;
  /** The same as JSON. `textOf` may have the value's own JSON ready. */
  encode(value: Value, level?: number, textOf?: (value: Value) => string): string;
}

interface Member {
  readonly kind: Kind;
  readonly fields: z.ZodType;
  compiled: z.ZodType | undefined;
}

/** `name` is part of each kind's name in the catalogue, so it is frozen with them. */
export function family<Kinds extends readonly RecordKind<{ type: string }>[]>(
  name: string,
  records: Kinds,
): Family<ValueOf<Kinds>> {
  const reader = z.unknown().transform((stored): ValueOf<Kinds> => {
    const member = resolve(stored);
    const { kind } = member;
    // Only when first met, since a process meets few of the kinds.
    member.compiled ??= z.compile(member.fields);
    const parsed = member.compiled.safeParse(upcast(kind.name, kind.history, stored));
    if (!parsed.success) throw new DecodeError(`Invalid ${kind.history.type}: ${z.prettifyError(parsed.error)}`);
    return parsed.data as ValueOf<Kinds>;
  });
  const prefix = name.toLowerCase().replaceAll(' ', '-');
  const members = records.map((each): Member => ({
    kind: enrol(`${prefix}/${each.type}`, each, { fields: each.schema, reader }),
    fields: each.schema,
    compiled: undefined,
  }));
  const byType = new Map(members.map((member) => [member.kind.history.type, member]));
  function resolve(value: unknown): Member {
    const type = fieldOf(value, 'type');
    const member = typeof type === 'string' ? byType.get(type) : undefined;
    if (member) return member;
    throw new DecodeError(`This Drover knows no ${name} of type ${JSON.stringify(type)}. A later release may.`);
  }
  const kinds = members.map(({ kind }) => kind);
  enrolReader(reader, { name: prefix, kinds, resolve });
  return {
    schema: reader,
    kinds,
    stamp: (value, level = FIRST_LEVEL) =>
      level >= FORMAT_LEVEL
        ? Object.assign({}, value, { v: resolve(value).kind.history.version })
        : Object(lowerTo(level, reader, value)),
    encode: (value, level = FIRST_LEVEL, textOf = JSON.stringify) =>
      level >= FORMAT_LEVEL
        ? `${textOf(value).slice(0, -1)},"v":${resolve(value).kind.history.version}}`
        : JSON.stringify(lowerTo(level, reader, value)),
  };
}
