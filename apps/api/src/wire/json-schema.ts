import { z } from 'zod';
import type { Wire } from './values.js';

const COMPONENTS = '#/components/schemas/';

/** For a field that is checked in a later step, by the schema that the API's documents hold under this name. */
export function checkedAs(component: 'Job'): z.ZodUnknown {
  return z.unknown().meta({ $ref: COMPONENTS + component });
}

/** What a schema accepts, for the AsyncAPI and OpenAPI documents. */
export function jsonSchemaOf(schema: z.ZodType, target: 'draft-7' | 'draft-2020-12'): Wire {
  const {
    $schema: _dialect,
    $defs: _defs,
    definitions: _definitions,
    ...rest
  } = z.toJSONSchema(schema, { target, io: 'input', unrepresentable: 'any' });
  // Only "any JSON" refers to itself, and an empty schema says the same.
  const withoutOwnRefs = (key: string, value: unknown): unknown =>
    key === '$ref' && !String(value).startsWith(COMPONENTS) ? undefined : value;
  return Object(JSON.parse(JSON.stringify(rest, withoutOwnRefs)));
}
