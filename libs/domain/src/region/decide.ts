import { applyAclChange } from '../acl/replicate.js';
import { sameJson } from '../jobspec/compare.js';
import { applyPool } from '../pool/decide.js';
import { isBuiltInPool } from '../pool/model.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Result } from '../state/result.js';
import type { State } from '../state/state.js';
import { authorityOf } from './authority.js';
import { isBuiltIn, sharedKey, type RegionCommand, type Shared, type SharedCommit } from './model.js';
import { usageOf } from './usage.js';

function exists(state: State, { kind, name }: Shared): boolean {
  return (kind === 'pool' ? state.pools : state.namespaces).get(name) !== undefined;
}

function deleteUnlessUsed(draft: Draft, { kind, name }: Shared): void {
  const { state } = draft;
  if (isBuiltIn({ kind, name }) || !exists(state, { kind, name })) return;
  if (usageOf(state, { kind, name }) === null)
    draft.emit({ type: kind === 'pool' ? 'PoolDeleted' : 'NamespaceDeleted', name });
  else if (!state.tombstones.get(sharedKey({ kind, name }))) draft.emit({ type: 'DeletionDeferred', kind, name });
}

/** What the authority has deleted, and this region still has because it is in use. */
export function deferredDeletions(state: State): Shared[] {
  return state.tombstones
    .all()
    .filter((tombstone) => exists(state, tombstone))
    .sort((a, b) => a.index - b.index || (sharedKey(a) < sharedKey(b) ? -1 : 1));
}

export function finishDeferredDeletions(draft: Draft): void {
  for (const shared of deferredDeletions(draft.state)) deleteUnlessUsed(draft, shared);
}

/** The feed is read again from its start now and then, and that should change nothing. */
function holds(state: State, kind: Shared['kind'], settings: { readonly name: string }): boolean {
  const row = (kind === 'pool' ? state.pools : state.namespaces).get(settings.name);
  if (!row || state.tombstones.get(sharedKey({ kind, name: row.name }))) return false;
  const { createIndex: _created, modifyIndex: _modified, ...held } = row;
  return sameJson(held, settings);
}

function applyShared(draft: Draft, { pools, namespaces, deleted, acl = [] }: SharedCommit): void {
  for (const pool of pools) if (!isBuiltInPool(pool.name) && !holds(draft.state, 'pool', pool)) applyPool(draft, pool);
  for (const namespace of namespaces) {
    if (!holds(draft.state, 'namespace', namespace)) draft.emit({ type: 'NamespaceApplied', ...namespace });
  }
  for (const shared of deleted) deleteUnlessUsed(draft, shared);
  for (const change of acl) applyAclChange(draft, change);
}

export const regionDeciders: Deciders<RegionCommand> = {
  FollowFeed(draft, { authority: source, after, logId, commits }): Result {
    const authority = authorityOf(draft.state);
    if (authority?.region !== source)
      return refuse('invalid', `this region's writer does not follow region "${source}"`);
    // Two API instances may each read the feed, and an old page must not undo a newer one.
    if (authority.followed?.logId !== after?.logId || authority.followed?.index !== after?.index) return DONE;
    for (const commit of commits) applyShared(draft, commit);
    const last = commits.at(-1);
    if (last) draft.emit({ type: 'FeedFollowed', position: { logId, index: last.index } });
    return DONE;
  },
};
