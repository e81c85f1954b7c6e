import type { z } from 'zod';
import { embeddedBy, type Kind } from '#libs/domain';
import { jsonSchemaOf, type JsonSchema } from './shape.js';

/** The first sample has only what is required. Each later one has every field, and the next branch of each union. */
const SAMPLES = 3;
/** Only a schema that refers to itself, as `z.json()` does, goes this deep. */
const MAX_REFERENCES = 1;
const TEXT_IN_FORMAT: Readonly<Record<string, string>> = {
  uuid: '00000000-0000-4000-8000-000000000001',
  'date-time': '2020-01-02T03:04:05Z',
};

type Node = JsonSchema | boolean | undefined;

/** Values that a schema is likely to accept. Fields differ from one another, so that a swap of two shows. */
export function samplesOf(schema: z.ZodType): unknown[] {
  return Array.from({ length: SAMPLES }, (_, variant) => sampleOf(schema, variant));
}

/** The least value of a kind, as it is stored. */
function leastOf(reader: z.core.$ZodType): unknown {
  const kind: Kind | undefined = embeddedBy(reader)?.kinds[0];
  const form = kind?.forms.find((each) => each.reader === reader);
  return form && { ...Object(sampleOf(form.fields, 0)), v: kind?.history.version };
}

function sampleOf(schema: z.ZodType, variant: number): unknown {
  const root = jsonSchemaOf(schema, (_name, reader) => ({ examples: [leastOf(reader)] }));
  const full = variant > 0;
  let count = 0;
  const pick = <Item>(items: readonly Item[]): Item | undefined => items[Math.max(variant - 1, 0) % items.length];

  function sample(node: Node, name: string, references: number): unknown {
    if (typeof node !== 'object') return name;
    const within = (part: Node, partName = name): unknown => sample(part, partName, references);
    if (node.examples) return node.examples[0];
    if ('const' in node) return node.const;
    if (node.enum) return pick(node.enum);
    if (node.$ref) {
      const target = node.$ref === '#' ? root : root.$defs?.[node.$ref.replace('#/$defs/', '')];
      return references < MAX_REFERENCES ? sample(target, name, references + 1) : null;
    }
    const branches = node.anyOf ?? node.oneOf;
    if (branches) return within(pick(branches));
    if (node.allOf) return Object.assign({}, ...node.allOf.map((part) => within(part)));
    switch (Array.isArray(node.type) ? pick(node.type) : node.type) {
      case 'null':
        return null;
      case 'boolean':
        return (count++ + variant) % 2 === 0;
      case 'integer':
      case 'number':
        return Math.min(Math.max(full ? ++count : 1, node.minimum ?? 0), node.maximum ?? Infinity);
      case 'array': {
        if (node.prefixItems) return node.prefixItems.map((item) => within(item));
        const item = Array.isArray(node.items) ? node.items[0] : node.items;
        return Array.from({ length: Math.max(node.minItems ?? 0, Number(full)) }, () => within(item));
      }
      case 'object': {
        if (!node.properties) return full ? { key: within(node.additionalProperties) } : {};
        const wanted = Object.entries(node.properties).filter(([key]) => full || node.required?.includes(key));
        return Object.fromEntries(wanted.map(([key, field]) => [key, within(field, key)]));
      }
      default:
        return TEXT_IN_FORMAT[node.format ?? ''] ?? name.padEnd(node.minLength ?? 0, 'x').slice(0, node.maxLength);
    }
  }
  return sample(root, 'text', 0);
}
