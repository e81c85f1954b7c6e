import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import { tableOf } from './lookup.js';
import { aclKey, type AclEvent } from './model.js';

export const aclEvolvers: Evolvers<AclEvent> = {
  AclBootstrapped({ aclBootstrap }, _, { index }): void {
    aclBootstrap.put({ index });
  },
  AclPolicyApplied({ aclPolicies, aclTombstones }, { policy }, at): void {
    aclPolicies.put({ ...policy, ...indexesAt(at, aclPolicies.get(policy.name)) });
    aclTombstones.remove(aclKey({ kind: 'policy', id: policy.name }));
  },
  AclRoleApplied({ aclRoles, aclTombstones }, { role }, at): void {
    aclRoles.put({ ...role, ...indexesAt(at, aclRoles.get(role.id)) });
    aclTombstones.remove(aclKey({ kind: 'role', id: role.id }));
  },
  AclTokenApplied({ aclTokens, aclTombstones }, { token }, at): void {
    aclTokens.put({ ...token, ...indexesAt(at, aclTokens.get(token.accessorId)) });
    aclTombstones.remove(aclKey({ kind: 'token', id: token.accessorId }));
  },
  AclObjectDeleted(state, { kind, id }, { index }): void {
    const isLocal = kind === 'token' && state.aclTokens.get(id)?.global === false;
    tableOf(state, kind).remove(id);
    if (!isLocal) state.aclTombstones.put({ kind, id, index });
  },
  AclTokenExpired({ aclTokens }, { accessorId }): void {
    aclTokens.remove(accessorId);
  },
};
