import { z } from 'zod';
import { DecodeError } from './versioned.js';

declare const upcasted: unique symbol;

/** A value that `decode` has validated and brought to today's version. Nothing else can make one. */
export type Current<T> = T & { readonly [upcasted]: true };

/** The one door through which stored or transmitted text becomes a value. Throws `DecodeError`. */
export function decode<T>(schema: z.ZodType<T>, text: string): Current<T> {
  try {
    return schema.parse(JSON.parse(text)) as Current<T>;
  } catch (error) {
    if (error instanceof z.ZodError) throw new DecodeError(z.prettifyError(error));
    if (error instanceof SyntaxError) throw new DecodeError(`Not JSON: ${error.message}`);
    throw error;
  }
}

/** The parts of a decoded value were decoded with it. */
export function partsOf<Whole, Part>(whole: Current<Whole>, pick: (whole: Whole) => readonly Part[]): Current<Part>[] {
  return pick(whole) as Current<Part>[];
}

export function partOf<Whole, Part>(whole: Current<Whole>, pick: (whole: Whole) => Part): Current<Part> {
  return pick(whole) as Current<Part>;
}
