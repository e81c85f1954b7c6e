import type { Written } from '../access/index.js';
import type { Wire } from '../wire/values.js';

/** The answer to any write about one node. */
export function nodeWritten({ evalIds = [], index }: Written): Wire {
  return { EvalIDs: evalIds, EvalCreateIndex: evalIds.length > 0 ? index : 0, NodeModifyIndex: index, Index: index };
}
