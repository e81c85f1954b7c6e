import { z } from 'zod';
import { decode } from '../schema/decode.js';
import { whole } from '../schema/fields.js';
import { family, record, type ValueOf } from '../schema/versioned.js';

const kinds = [record('inbox-bookmark', 1, { topicId: z.string(), answeredBefore: z.array(whole) })];
export const bookmarks = family('bookmark', kinds);

/** Travels with receipts, and says for each partition of the inbox how far they have been published. */
export type Bookmark = ValueOf<typeof kinds>;

export function encodeBookmark(bookmark: Bookmark): string {
  return JSON.stringify(bookmarks.stamp(bookmark));
}

export function decodeBookmark(text: string): Bookmark {
  return decode(bookmarks.schema, text);
}
