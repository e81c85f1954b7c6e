import { ONLY } from '../region/model.js';
import type { Evolvers } from '../state/evolve.js';
import type { InboxEvent } from './model.js';

export const inboxEvolvers: Evolvers<InboxEvent> = {
  MessageReceived(state, { type: _type, source: _source, messageId: _id, ...receipt }, { index, timeMs }): void {
    state.receipts.put({ index, timeMs, ...receipt });
  },

  InboxAdvanced(state, { place: { topicId, mark, partition, offset, answeredBefore } }): void {
    const known = state.inboxPosition.get(ONLY);
    const others = known?.topicId === topicId ? known.partitions.filter((each) => each.partition !== partition) : [];
    const partitions = [...others, { partition, consumedBefore: offset + 1, answeredBefore }];
    state.inboxPosition.put({ topicId, mark, partitions });
  },

  ReceiptsForgotten(state, { throughIndex }): void {
    for (const { key, index } of state.receipts.all()) if (index <= throughIndex) state.receipts.remove(key);
  },
};
