import { z } from 'zod';
import { concernsAccess } from '../acl/lookup.js';
import { standingAclChanges } from '../acl/replicate.js';
import { isBuiltInPool } from '../pool/model.js';
import { decode, type Current } from '../schema/decode.js';
import { id, whole } from '../schema/fields.js';
import { family, record, type ValueOf } from '../schema/versioned.js';
import type { CommandOf } from '../state/commands.js';
import type { Change, State } from '../state/state.js';
import { sharedCommitSchema, type FeedPosition, type SharedCommit } from './model.js';

/** A page ends with the commit that takes it past this, so that it fits in one of the follower's. */
const PAGE_BYTES = 256 * 1024;

const kinds = [
  record('feed', 1, {
    region: id,
    logId: id,
    /** Differs after each takeover. A log that was restored keeps its id and reuses indexes, but not this. */
    term: z.string(),
    /** The index of the last commit that the feed holds, on this page or a later one. */
    end: whole,
    commits: z.array(sharedCommitSchema),
  }),
];
const feeds = family('feed', kinds);

/**
 * The authority's commits that touch pools, namespaces and ACLs, less what later ones have overwritten. So it is made
 * from the state, and a region that is years behind costs no more than a new one.
 */
export type Feed = ValueOf<typeof kinds>;

function standingCommits(state: State): SharedCommit[] {
  const commits = new Map<number, SharedCommit>();
  function at(index: number): SharedCommit {
    const commit = commits.get(index) ?? { index, pools: [], namespaces: [], deleted: [] };
    commits.set(index, commit);
    return commit;
  }
  for (const { createIndex: _, modifyIndex, ...pool } of state.pools.all()) {
    if (!isBuiltInPool(pool.name)) at(modifyIndex).pools.push(pool);
  }
  for (const { createIndex: _, modifyIndex, ...namespace } of state.namespaces.all())
    at(modifyIndex).namespaces.push(namespace);
  for (const { index, ...deleted } of state.tombstones.all()) at(index).deleted.push(deleted);
  for (const [index, change] of standingAclChanges(state)) (at(index).acl ??= []).push(change);
  return [...commits.values()].sort((a, b) => a.index - b.index);
}

/**
 * The next page for a follower. One whose position is not in this log, because that was wiped or restored, gets it from
 * the start. That is safe: only a tombstone deletes anything.
 */
export function feedAfter(state: State, region: string, after: FeedPosition | null): Feed {
  const { logId, index, writer } = state.position;
  const from = after?.logId === logId && after.index <= index ? after.index : 0;
  const standing = standingCommits(state);
  let bytes = 0;
  const commits = standing.filter((commit) => {
    if (commit.index <= from || bytes >= PAGE_BYTES) return false;
    bytes += JSON.stringify(commit).length;
    return true;
  });
  return {
    type: 'feed',
    region,
    logId: logId ?? '',
    term: writer?.nonce ?? '',
    end: standing.at(-1)?.index ?? 0,
    commits,
  };
}

/** Whether a commit may have added to the feed. */
export function concernsFeed(changes: readonly Change[]): boolean {
  return (
    changes.some(({ table }) => table === 'pools' || table === 'namespaces' || table === 'aclTombstones') ||
    concernsAccess(changes)
  );
}

/** Null if the page holds nothing new. */
export function followCommand(
  { region, logId, commits }: Current<Feed>,
  after: FeedPosition | null,
): CommandOf<'FollowFeed'> | null {
  return commits.length === 0 ? null : { type: 'FollowFeed', authority: region, after, logId, commits };
}

export function encodeFeed(feed: Feed): string {
  return JSON.stringify(feeds.stamp(feed));
}

export function decodeFeed(text: string): Current<Feed> {
  return decode(feeds.schema, text);
}
