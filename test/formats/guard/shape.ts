import { z } from 'zod';
import { embeddedBy, givenBy, type Kind } from '#libs/domain';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Words for people, which may change freely. */
const PROSE = ['$schema', 'title', 'description', 'examples', 'deprecated'];

/**
 * What a schema accepts, as JSON Schema. A document or family within it appears by name alone, so that a change to one
 * counts for that one only. `onEmbedded` may put something else there.
 */
export function jsonSchemaOf(
  schema: z.ZodType,
  onEmbedded: (name: string, reader: z.core.$ZodType) => JsonSchema = (name) => ({ versioned: name }),
): JsonSchema {
  const { $schema: _, ...described } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }): void {
      const reader = givenBy(zodSchema) ?? zodSchema;
      const embedded = embeddedBy(reader);
      for (const key of embedded ? Object.keys(jsonSchema) : PROSE) Reflect.deleteProperty(jsonSchema, key);
      if (embedded) Object.assign(jsonSchema, onEmbedded(embedded.name, reader));
      if (jsonSchema.required) jsonSchema.required = jsonSchema.required.toSorted();
    },
  });
  return described;
}

/** The fingerprint of a kind's present version. */
export function shapeOf({ forms }: Kind): JsonSchema[] {
  return forms.map(({ fields }) => jsonSchemaOf(fields));
}
