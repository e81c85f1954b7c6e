import { z } from 'zod';
import { Given, givenBy } from '../import/given.js';
import { sameJson } from '../jobspec/compare.js';
import { embeddedBy, type Embedded } from './catalogue.js';
import { levelOfVersion } from './history.js';
import { FIRST_LEVEL } from './level.js';

/** A value can be written only in a version that the region's format level does not allow yet. */
export class LevelTooLow extends Error {
  override readonly name = 'LevelTooLow';

  constructor(what: string, needed: number, level: number) {
    super(
      `${what} needs format level ${needed}, and the region is at level ${level}. ` +
        'Upgrade every service and agent, then POST /v1/operator/schema/upgrade.',
    );
  }
}

type Fields = Readonly<Record<string, unknown>>;

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

function mapFields(value: Fields, map: (field: unknown, name: string) => unknown): Fields {
  const present = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(present.map(([name, field]) => [name, map(field, name)]));
}

/**
 * A current value as it is written at an earlier format level, with all that it embeds. Throws `LevelTooLow`.
 * It is slow, and runs only between the roll-out of a release and the upgrade.
 */
export function lowerTo(level: number, schema: z.core.$ZodType | undefined, value: unknown): unknown {
  if (!schema || !isFields(value)) return value;
  const embedded = embeddedBy(schema);
  if (embedded) return lowerVersioned(level, schema, embedded, value);
  if (value instanceof Given) {
    const reader = givenBy(schema);
    const kind = reader && embeddedBy(reader)?.resolve(value).kind;
    const allowed = kind && levelOfVersion(kind.history, value.version) <= level;
    return allowed ? value.toJSON() : lowerTo(level, reader, value.current);
  }
  const within = (inner: z.core.$ZodType | undefined, part: unknown = value): unknown => lowerTo(level, inner, part);

  if (schema instanceof z.ZodObject) return mapFields(value, (field, name) => within(schema.shape[name], field));
  if (schema instanceof z.ZodRecord) return mapFields(value, (field) => within(schema.valueType, field));
  if (schema instanceof z.ZodArray) return Object.values(value).map((item) => within(schema.element, item));
  if (schema instanceof z.ZodTuple) return Object.values(value).map((item, at) => within(schema.def.items[at], item));
  if (schema instanceof z.ZodLazy) return within(schema.unwrap());
  if (schema instanceof z.ZodPipe) return within(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  if (schema instanceof z.ZodUnion) return within(schema.options.find((option) => z.safeParse(option, value).success));
  const { def } = schema._zod;
  return 'innerType' in def && def.innerType instanceof z.ZodType ? within(def.innerType) : value;
}

function lowerVersioned(level: number, reader: z.core.$ZodType, embedded: Embedded, value: Fields): Fields {
  const { kind, fields } = embedded.resolve(value);
  const { version, upcasters, level: firstLevel = FIRST_LEVEL } = kind.history;
  if (firstLevel > level) throw new LevelTooLow(kind.name, firstLevel, level);
  const inner = lowerTo(level, fields, value);
  const current: Fields = { ...(isFields(inner) ? inner : value), v: version };

  let written = current;
  for (const step of upcasters.filter((each) => each.level > level).toReversed()) {
    written = { ...step.lower?.(written), v: step.from };
    if (!step.lower || !sameJson(z.safeParse(reader, written).data, z.parse(reader, current))) {
      throw new LevelTooLow(`This ${kind.name} uses what version ${step.from + 1} added, which`, step.level, level);
    }
  }
  return written;
}
