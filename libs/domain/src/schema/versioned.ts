import { z } from 'zod';

/** Bytes that cannot be read. A reader of the log stops on this; it never skips the record. */
export class DecodeError extends Error {
  override readonly name = 'DecodeError';
}

/** Lifts a value of version `from` to the next version that has a step, or else to the current one. */
export interface Upcaster {
  readonly from: number;
  readonly lift: (old: unknown) => object;
}

export function upcaster<Old>(from: number, schema: z.ZodType<Old>, lift: (old: Old) => object): Upcaster {
  return { from, lift: (old) => lift(schema.parse(old)) };
}

export interface History {
  readonly type: string;
  readonly version: number;
  /** Oldest first. */
  readonly upcasters: readonly Upcaster[];
}

function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
}

function upcast({ type, version, upcasters }: History, stored: unknown): unknown {
  const storedVersion = fieldOf(stored, 'v');
  if (storedVersion === version || stored === undefined) return stored;
  const first = upcasters.findIndex((step) => step.from === storedVersion);
  if (first < 0) {
    throw new DecodeError(
      `${type} has version ${JSON.stringify(storedVersion)}, and this Drover knows up to ${version}. ` +
        'Upgrade it to the release that wrote the record.',
    );
  }
  const lifted = upcasters.slice(first).reduce<object>((value, step) => step.lift(value), stored as object);
  return { ...lifted, v: version };
}

/** A document that keeps its version wherever it is embedded: a job, a node or an allocation. */
export function document<Schema extends z.ZodType>(history: History, schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((stored) => upcast(history, stored), schema);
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

export type ValueOf<Kinds extends readonly RecordKind<unknown>[]> = z.output<Kinds[number]['schema']>;

/** The kinds of record that may stand in one place. */
export interface Family<Value> {
  readonly schema: z.ZodType<Value>;
  /** The value as it is stored: with its version. */
  stamp(value: Value): object;
}

export function family<Kinds extends readonly RecordKind<{ type: string }>[]>(
  name: string,
  kinds: Kinds,
): Family<ValueOf<Kinds>> {
  const byType = new Map(kinds.map((kind) => [kind.type, kind]));
  function kindOf(value: unknown): RecordKind<{ type: string }> {
    const type = fieldOf(value, 'type');
    const kind = typeof type === 'string' ? byType.get(type) : undefined;
    if (kind) return kind;
    throw new DecodeError(`This Drover knows no ${name} of type ${JSON.stringify(type)}. A later release may.`);
  }
  return {
    schema: z.unknown().transform((stored): ValueOf<Kinds> => {
      const kind = kindOf(stored);
      const parsed = kind.schema.safeParse(upcast(kind, stored));
      if (!parsed.success) throw new DecodeError(`Invalid ${kind.type}: ${z.prettifyError(parsed.error)}`);
      return parsed.data as ValueOf<Kinds>;
    }),
    stamp: (value) => ({ ...value, v: kindOf(value).version }),
  };
}
