import { refuseIfFollower } from '../region/authority.js';
import { ONLY } from '../region/model.js';
import type { CommandOf } from '../state/commands.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Refusal, type Result } from '../state/result.js';
import type { State } from '../state/state.js';
import { roleNamed, tableOf } from './lookup.js';
import { hasExpired, type AclCommand, type AclName, type Token } from './model.js';

const NAME = /^[a-zA-Z0-9-]{1,128}$/;
/** Of each kind. Every replica holds them all, and every poll of the feed looks through them. */
const MAX_ACL_OBJECTS = 50_000;

function refuseName(kind: string, name: string): Refusal | null {
  if (NAME.test(name)) return null;
  return refuse(
    'invalid',
    `invalid ${kind} name ${JSON.stringify(name.slice(0, 160))}: use 1 to 128 letters, digits or "-"`,
  );
}

function refuseIfFull(state: State, { kind, id }: AclName): Refusal | null {
  const table = tableOf(state, kind);
  if (table.size < MAX_ACL_OBJECTS || table.get(id)) return null;
  return refuse('invalid', `a region keeps at most ${MAX_ACL_OBJECTS} of a kind: delete a ${kind} first`);
}

/** A token may name a policy that is yet to be written, as in Nomad. */
function refuseTerms(state: State, terms: Pick<Token, 'management' | 'policies' | 'roleIds'>): Refusal | null {
  const isLinked = terms.policies.length + terms.roleIds.length > 0;
  if (terms.management && isLinked) return refuse('invalid', 'a management token takes no policies or roles');
  if (!terms.management && !isLinked) return refuse('invalid', 'a client token needs a policy or a role');
  const missing = terms.roleIds.find((id) => !state.aclRoles.get(id));
  if (missing !== undefined) return refuse('invalid', `cannot find role ${JSON.stringify(missing)}`);
  return terms.policies.map((name) => refuseName('policy', name)).find((refusal) => refusal !== null) ?? null;
}

function refuseUnlessHome(state: State, { global }: Pick<Token, 'global'>): Refusal | null {
  return global ? refuseIfFollower(state) : null;
}

export function refuseBootstrap(state: State, { secretHash, resetIndex }: CommandOf<'BootstrapAcl'>): Refusal | null {
  const done = state.aclBootstrap.get(ONLY);
  if (done && done.index !== resetIndex)
    return refuse('invalid', `ACL bootstrap already done (reset index: ${done.index})`);
  if (state.aclTokensBySecret.has(secretHash)) return refuse('invalid', 'a token with that secret exists already');
  return refuseIfFollower(state);
}

export function collectExpiredTokens(draft: Draft, beforeMs: number): void {
  const expired = draft.state.aclTokens.all().filter((token) => hasExpired(token, beforeMs));
  for (const accessorId of expired.map((token) => token.accessorId).sort()) {
    if (!draft.full) draft.emit({ type: 'AclTokenExpired', accessorId });
  }
}

export const aclDeciders: Deciders<AclCommand> = {
  BootstrapAcl(draft, command): Result {
    const refusal = refuseBootstrap(draft.state, command);
    if (refusal) return refusal;
    const [{ accessorId, secretHash }, createTimeMs] = [command, draft.nowMs];
    const terms = { name: 'Bootstrap Token', management: true, policies: [], roleIds: [], global: true };
    draft.emit({ type: 'AclBootstrapped' });
    draft.emit({
      type: 'AclTokenApplied',
      token: { accessorId, secretHash, ...terms, createTimeMs, expiresAtMs: null },
    });
    return DONE;
  },

  ApplyAclPolicy(draft, { policy }): Result {
    const { state } = draft;
    const refusal =
      refuseName('policy', policy.name) ??
      refuseIfFollower(state) ??
      refuseIfFull(state, { kind: 'policy', id: policy.name });
    if (refusal) return refusal;
    draft.emit({ type: 'AclPolicyApplied', policy });
    return DONE;
  },

  ApplyAclRole(draft, { role, isNew }): Result {
    const { state } = draft;
    const refusal =
      refuseName('role', role.name) ?? refuseIfFollower(state) ?? refuseIfFull(state, { kind: 'role', id: role.id });
    if (refusal) return refusal;
    if (!isNew && !state.aclRoles.get(role.id)) return refuse('not-found', 'ACL role not found');
    if ((roleNamed(state, role.name) ?? role).id !== role.id)
      return refuse('invalid', `a role named ${role.name} already exists`);
    if (role.policies.length === 0) return refuse('invalid', 'a role needs at least one policy');
    const missing = role.policies.find((name) => !state.aclPolicies.get(name));
    if (missing !== undefined) return refuse('invalid', `cannot find policy ${JSON.stringify(missing)}`);
    draft.emit({ type: 'AclRoleApplied', role });
    return DONE;
  },

  CreateAclToken(draft, { type: _, lifeMs, ...given }): Result {
    const { state, nowMs } = draft;
    const token = { ...given, createTimeMs: nowMs, expiresAtMs: lifeMs === null ? given.expiresAtMs : nowMs + lifeMs };
    const refusal =
      refuseUnlessHome(state, token) ??
      refuseTerms(state, token) ??
      refuseIfFull(state, { kind: 'token', id: token.accessorId });
    if (refusal) return refusal;
    if (hasExpired(token, nowMs)) return refuse('invalid', "a token's expiration time must be in the future");
    draft.emit({ type: 'AclTokenApplied', token });
    return DONE;
  },

  UpdateAclToken(draft, { type: _, ...terms }): Result {
    const known = draft.state.aclTokens.get(terms.accessorId);
    if (!known) return refuse('not-found', 'ACL token not found');
    const refusal = refuseUnlessHome(draft.state, known) ?? refuseTerms(draft.state, terms);
    if (refusal) return refusal;
    const { createIndex: _created, modifyIndex: _modified, ...kept } = known;
    draft.emit({ type: 'AclTokenApplied', token: { ...kept, ...terms } });
    return DONE;
  },

  DeleteAclObject(draft, { kind, id }): Result {
    const { state } = draft;
    const refusal = refuseUnlessHome(state, (kind === 'token' && state.aclTokens.get(id)) || { global: true });
    if (refusal) return refusal;
    // As in Nomad, deleting a missing policy succeeds.
    const problem =
      kind === 'policy'
        ? refuseName(kind, id)
        : !tableOf(state, kind).get(id) && refuse('not-found', `ACL ${kind} not found`);
    if (problem) return problem;
    draft.emit({ type: 'AclObjectDeleted', kind, id });
    return DONE;
  },
};
