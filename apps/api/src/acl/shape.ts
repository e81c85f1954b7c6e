import { rolesOf, type Policy, type Role, type State, type Token } from '#libs/domain';
import { cutPage, type Page } from '../access/index.js';
import type { Query } from '../http/index.js';
import { indexesOf, rfc3339, type Wire } from '../wire/values.js';

export function policyStub(policy: Policy): Wire {
  return { Name: policy.name, Description: policy.description, JobACL: null, ...indexesOf(policy) };
}

export function policyShape(policy: Policy): Wire {
  return { ...policyStub(policy), Rules: policy.source };
}

export function roleShape(state: State, role: Role): Wire {
  const Policies = role.policies.filter((name) => state.aclPolicies.get(name)).map((Name) => ({ Name }));
  return { ID: role.id, Name: role.name, Description: role.description, Policies, ...indexesOf(role) };
}

export function tokenStub(state: State, token: Token): Wire {
  const roles = rolesOf(state, token).map(({ id, name }) => ({ ID: id, Name: name }));
  return {
    AccessorID: token.accessorId,
    Name: token.name,
    Type: token.management ? 'management' : 'client',
    Policies: token.policies.length > 0 ? token.policies : null,
    Roles: roles.length > 0 ? roles : null,
    Global: token.global,
    CreateTime: rfc3339(token.createTimeMs),
    ExpirationTime: rfc3339(token.expiresAtMs),
    ...indexesOf(token),
  };
}

/** Only a hash is stored, so the secret is known just when it is made, or presented. */
export function tokenShape(state: State, token: Token, secret = ''): Wire {
  const { createTimeMs, expiresAtMs } = token;
  const ExpirationTTL = expiresAtMs === null ? '' : `${Math.round(expiresAtMs - createTimeMs) / 1000}s`;
  return { ...tokenStub(state, token), SecretID: secret, ExpirationTTL };
}

/** In the order of their keys, which `?prefix` is matched against. */
export function pageOf<Row>(
  query: Query,
  rows: readonly Row[],
  keyOf: (row: Row) => string,
  shapeOf: (row: Row) => Wire,
): Page {
  const prefix = query.text('prefix') ?? '';
  const listed = rows
    .filter((row) => keyOf(row).startsWith(prefix))
    .map((row) => ({ cursor: keyOf(row), shown: shapeOf(row) }));
  return cutPage(
    query,
    listed.sort((a, b) => (a.cursor < b.cursor ? -1 : 1)),
  );
}
