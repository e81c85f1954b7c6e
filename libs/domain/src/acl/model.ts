import { z } from 'zod';
import { id, indexes, instant, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { rulesSchema } from './rules.js';

/** The policy of a request without a token. */
export const ANONYMOUS_POLICY = 'anonymous';

/** `source` is the text as it was sent. Only the API parses it, so that replay never depends on the parser. */
const policySettings = z.object({ name: id, description: z.string(), source: z.string(), rules: rulesSchema });
export const policySchema = policySettings.extend(indexes);
export type Policy = z.infer<typeof policySchema>;

const roleSettings = z.object({ id, name: id, description: z.string(), policies: z.array(id) });
export const roleSchema = roleSettings.extend(indexes);
export type Role = z.infer<typeof roleSchema>;

/** What an update may change. */
const tokenTerms = { name: z.string(), management: z.boolean(), policies: z.array(id), roleIds: z.array(id) };
const tokenIdentity = { accessorId: id, secretHash: id };
const tokenSettings = z.object({
  ...tokenIdentity,
  ...tokenTerms,
  /** It is the authoritative region's, and replicates. */
  global: z.boolean(),
  createTimeMs: instant,
  expiresAtMs: instant.nullable(),
});
export const tokenSchema = tokenSettings.extend(indexes);
export type Token = z.infer<typeof tokenSchema>;

export function hasExpired({ expiresAtMs }: Pick<Token, 'expiresAtMs'>, nowMs: number): boolean {
  return expiresAtMs !== null && expiresAtMs <= nowMs;
}

/** While this row exists, every API instance enforces ACLs. Its index is what a new bootstrap must name. */
export const aclBootstrapSchema = z.object({ index: whole });
export type AclBootstrap = z.infer<typeof aclBootstrapSchema>;

const aclName = z.object({ kind: z.enum(['policy', 'role', 'token']), id });
export type AclName = z.infer<typeof aclName>;

export const aclTombstoneSchema = aclName.extend({ index: whole });
export type AclTombstone = z.infer<typeof aclTombstoneSchema>;

export function aclKey({ kind, id: name }: AclName): string {
  return `${kind}/${name}`;
}

/** One line of the replication feed. */
export const aclChangeSchema = z.union([
  z.object({ policy: policySettings }),
  z.object({ role: roleSettings }),
  z.object({ token: tokenSettings }),
  z.object({ deleted: aclName }),
]);
export type AclChange = z.infer<typeof aclChangeSchema>;

export const aclCommands = [
  record('BootstrapAcl', 1, { ...tokenIdentity, resetIndex: whole.nullable() }),
  record('ApplyAclPolicy', 1, { policy: policySettings }),
  record('ApplyAclRole', 1, { role: roleSettings, isNew: z.boolean() }),
  record('CreateAclToken', 1, {
    ...tokenIdentity,
    ...tokenTerms,
    global: z.boolean(),
    lifeMs: whole.nullable(),
    expiresAtMs: instant.nullable(),
  }),
  record('UpdateAclToken', 1, { accessorId: id, ...tokenTerms }),
  record('DeleteAclObject', 1, aclName.shape),
];
export const aclEvents = [
  record('AclBootstrapped', 1, {}),
  record('AclPolicyApplied', 1, { policy: policySettings }),
  record('AclRoleApplied', 1, { role: roleSettings }),
  record('AclTokenApplied', 1, { token: tokenSettings }),
  record('AclObjectDeleted', 1, aclName.shape),
  // Leaves no tombstone: each region collects for itself.
  record('AclTokenExpired', 1, { accessorId: id }),
];
export type AclCommand = ValueOf<typeof aclCommands>;
export type AclEvent = ValueOf<typeof aclEvents>;
