import type { Change, State } from '../state/state.js';
import { Authorizer } from './authorizer.js';
import { hasExpired, type AclName, type Policy, type Role, type Token } from './model.js';

export function tableOf(state: State, kind: AclName['kind']): State['aclPolicies' | 'aclRoles' | 'aclTokens'] {
  return { policy: state.aclPolicies, role: state.aclRoles, token: state.aclTokens }[kind];
}

export function isBootstrapped(state: State): boolean {
  return state.aclBootstrap.size > 0;
}

/** Whether a commit may have changed what someone may do. */
export function concernsAccess(changes: readonly Change[]): boolean {
  return changes.some(({ table }) => table === 'aclPolicies' || table === 'aclRoles' || table === 'aclTokens');
}

export function liveToken(state: State, secretHash: string, nowMs: number): Token | undefined {
  return state.aclTokensBySecret.get(secretHash).find((token) => !hasExpired(token, nowMs));
}

export function roleNamed(state: State, name: string): Role | undefined {
  return state.aclRolesByName.get(name)[0];
}

/** A role or policy that has been deleted grants nothing. */
export function rolesOf(state: State, { roleIds }: Pick<Token, 'roleIds'>): Role[] {
  return roleIds.flatMap((id) => state.aclRoles.get(id) ?? []);
}

type Holder = Pick<Token, 'management' | 'policies' | 'roleIds'>;

export function policiesOf(state: State, holder: Holder): Policy[] {
  const names = new Set([holder, ...rolesOf(state, holder)].flatMap(({ policies }) => policies));
  return [...names].flatMap((name) => state.aclPolicies.get(name) ?? []);
}

export function authorizerOf(state: State, holder: Holder): Authorizer {
  return holder.management
    ? Authorizer.MANAGEMENT
    : new Authorizer(policiesOf(state, holder).map(({ rules }) => rules));
}
