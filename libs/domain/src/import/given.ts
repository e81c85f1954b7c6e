import { z } from 'zod';
import { whole } from '../schema/fields.js';

const storedSchema = z.looseObject({ v: whole });
type Stored = z.infer<typeof storedSchema>;

/**
 * A document that stays as it was given. Decoding lifts it, so rules read only `current`; encoding writes the original
 * again. That is how an old shape passes through the writer into the log.
 */
export class Given<Value> {
  readonly current: Value;

  constructor(
    schema: z.ZodType<Value>,
    private readonly stored: Stored,
  ) {
    this.current = schema.parse(stored);
  }

  /** The version that it is stored in. */
  get version(): number {
    return this.stored.v;
  }

  toJSON(): Stored {
    return this.stored;
  }
}

const documents = new WeakMap<object, z.ZodType>();

export function given<Value>(schema: z.ZodType<Value>): z.ZodType<Given<Value>> {
  const reader = z.unknown().transform((stored) => new Given(schema, storedSchema.parse(stored)));
  documents.set(reader, schema);
  return reader;
}

/** The document that a `given` schema holds, for code that walks schemas. */
export function givenBy(reader: object): z.ZodType | undefined {
  return documents.get(reader);
}
