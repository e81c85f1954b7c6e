import { authorityOf } from '../region/authority.js';
import { decodeFeed, encodeFeed, feedAfter, followCommand } from '../region/feed.js';
import type { CommandOf } from '../state/commands.js';
import type { Cluster } from './cluster.js';

/** What the follower's API would send after reading the feed of region `east` once. */
export function nextPage(authority: Cluster, follower: Cluster): CommandOf<'FollowFeed'> | null {
  const after = authorityOf(follower.state)?.followed ?? null;
  return followCommand(decodeFeed(encodeFeed(feedAfter(authority.state, 'east', after))), after);
}

/** Reads the feed to its end, and returns how many pages that took. */
export function replicate(authority: Cluster, follower: Cluster): number {
  let pages = 0;
  for (let page = nextPage(authority, follower); page; page = nextPage(authority, follower), pages++)
    follower.send(page);
  return pages;
}
