import { z } from 'zod';
import { upcaster, type Upcaster } from '../schema/versioned.js';
import { Fields, type Json } from './fields.js';

/** One way in which a shape moved on: the fields to replace, or null for an object that is past it. It never fails. */
export type Change<Context> = (old: Fields, context: Context) => Json | null;

/** The shapes that Nomad has given one type. Entry n holds the changes that lead on from version n + 1. */
export type Lineage<Context> = readonly (readonly Change<Context>[])[];

/** A document of one of those versions: Nomad's object, untouched. */
export const asGiven = z.object({ nomad: z.record(z.string(), z.unknown()) });

function applied<Context>(changes: readonly Change<Context>[], old: Fields, context: Context): Fields {
  return changes.reduce((value, change) => {
    const patch = change(value, context);
    return patch ? value.with(patch) : value;
  }, old);
}

/** Nomad's objects do not say their version. It is the first that has something to change in them, or else the last. */
export function versionIn<Context>(lineage: Lineage<Context>, nomad: unknown, context: Context): number {
  const fields = new Fields(nomad);
  const first = lineage.findIndex((changes) => changes.some((change) => change(fields, context)));
  return first < 0 ? lineage.length : first + 1;
}

/** An object of any version, after every change. */
export function modernized<Context>(lineage: Lineage<Context>, old: Fields, context: Context): Fields {
  return applied(lineage.flat(), old, context);
}

/** The steps of a document that holds an object as Nomad gave it. The last one ends in Drover's first shape. */
export function upcastersOf<Context, Stored extends { nomad: Json }>(
  lineage: Lineage<Context>,
  stored: z.ZodType<Stored>,
  contextOf: (document: Stored) => Context,
  adopt: (latest: Fields, context: Context) => object,
): Upcaster[] {
  return lineage.map((changes, index) =>
    upcaster(index + 1, stored, (document) => {
      const context = contextOf(document);
      const next = applied(changes, new Fields(document.nomad), context);
      return index === lineage.length - 1 ? adopt(next, context) : { ...document, nomad: next.json };
    }),
  );
}
