// What a variable's box holds, before it is encrypted.
import { z } from 'zod';
import { decode } from '../schema/decode.js';
import { family, record } from '../schema/versioned.js';
import type { Items } from './consul-keys.js';

const contents = family('sealed content', [record('items', 1, { pairs: z.array(z.tuple([z.string(), z.string()])) })]);

export function encodeItems(items: Items): string {
  return JSON.stringify(contents.stamp({ type: 'items', pairs: [...items] }));
}

export function decodeItems(text: string): Items {
  return new Map(decode(contents.schema, text).pairs);
}
