import { logContract } from '../testing/contract.js';
import { closedAfterwards, scratchDirectory, wrap } from '../testing/support.js';
import type { Topics } from '../topics/topics.js';
import { openFileTopics } from './file-topics.js';

const SMALL_SEGMENT_BYTES = 2_000;

// A directory has one owner, so those who are connected at one time share it.
logContract(async () => {
  const directory = await scratchDirectory();
  const users = new Set<object>();
  let opening: Promise<Topics>;
  return async () => {
    const user = {};
    if (users.size === 0) opening = openFileTopics(directory, undefined, SMALL_SEGMENT_BYTES);
    users.add(user);
    const topics = await opening;
    const close = async () => {
      if (users.delete(user) && users.size === 0) await topics.close();
    };
    return closedAfterwards(wrap(topics, { close }));
  };
});
