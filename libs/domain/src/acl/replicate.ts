import { sameJson } from '../jobspec/compare.js';
import type { Draft } from '../state/draft.js';
import type { State } from '../state/state.js';
import { isBootstrapped, tableOf } from './lookup.js';
import { hasExpired, type AclChange } from './model.js';

interface Indexed {
  readonly createIndex: number;
  readonly modifyIndex: number;
}

function settingsOf<Row extends Indexed>({
  createIndex: _c,
  modifyIndex: _m,
  ...settings
}: Row): Omit<Row, keyof Indexed> {
  return settings;
}

/** All that a follower needs, each with the index of the commit that made it so. Local tokens stay at home. */
export function standingAclChanges(state: State): (readonly [index: number, change: AclChange])[] {
  const globals = state.aclTokens.all().filter((token) => token.global);
  return [
    ...state.aclPolicies.all().map((row) => [row.modifyIndex, { policy: settingsOf(row) }] as const),
    ...state.aclRoles.all().map((row) => [row.modifyIndex, { role: settingsOf(row) }] as const),
    ...globals.map((row) => [row.modifyIndex, { token: settingsOf(row) }] as const),
    ...state.aclTombstones.all().map(({ index, ...deleted }) => [index, { deleted }] as const),
  ];
}

/** The feed is read again from its start now and then, and that should change nothing. */
function holds(row: Indexed | undefined, settings: object): boolean {
  return row !== undefined && sameJson(settingsOf(row), settings);
}

export function applyAclChange(draft: Draft, change: AclChange): void {
  const { state } = draft;
  // So that this region enforces ACLs too, and cannot be bootstrapped anew should it become the authority.
  if (!isBootstrapped(state)) draft.emit({ type: 'AclBootstrapped' });
  if ('policy' in change) {
    if (!holds(state.aclPolicies.get(change.policy.name), change.policy))
      draft.emit({ type: 'AclPolicyApplied', ...change });
  } else if ('role' in change) {
    if (!holds(state.aclRoles.get(change.role.id), change.role)) draft.emit({ type: 'AclRoleApplied', ...change });
  } else if ('token' in change) {
    const held = state.aclTokens.get(change.token.accessorId);
    const isCollected = !held && hasExpired(change.token, draft.nowMs);
    if (!isCollected && !holds(held, change.token)) draft.emit({ type: 'AclTokenApplied', ...change });
  } else if (tableOf(state, change.deleted.kind).get(change.deleted.id)) {
    draft.emit({ type: 'AclObjectDeleted', ...change.deleted });
  }
}
