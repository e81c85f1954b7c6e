import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { ANONYMOUS_POLICY, Authorizer, authorizerOf, isBootstrapped, liveToken, NO_RULES } from '#libs/domain';
import { denied, type Caller } from '../http/index.js';
import type { ApiOptions } from '../options.js';

/** A region that has bootstrapped is guarded by every instance, so that one started without `--acl` is no way in. */
export function aclsAreOn({ acl, log }: Pick<ApiOptions, 'acl' | 'log'>): boolean {
  return acl === true || isBootstrapped(log.state);
}

/** Secrets are random, or an operator's UUID, so a slow hash would add nothing. */
export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** Empty if there is none. */
export function secretIn(headers: IncomingHttpHeaders): string {
  const bearer = /^bearer\s+(.*)$/i.exec(headers.authorization ?? '')?.[1];
  return String(headers['x-nomad-token'] || (bearer ?? '')).trim();
}

const JOINER: Caller = { name: 'join-token', acl: new Authorizer([{ ...NO_RULES, node: 'read' }]), secret: '' };

/** Undefined for an unknown or expired token, and for no token where there is no anonymous policy. */
export function callerWith({ log, joinToken }: ApiOptions, secret: string): Caller | undefined {
  const { state } = log;
  if (secret === '') {
    const policy = state.aclPolicies.get(ANONYMOUS_POLICY);
    return policy && { name: 'anonymous', acl: new Authorizer([policy.rules]), secret };
  }
  const hash = hashOf(secret);
  const token = liveToken(state, hash, log.nowMs());
  if (!token) return joinToken && hashOf(joinToken) === hash ? JOINER : undefined;
  const name = `token:${token.accessorId}${token.name && ` (${token.name})`}`;
  return { name, acl: authorizerOf(state, token), secret, token };
}

/** Whoever lets a new node in, if the secret is good for that. */
export function sponsorWith(options: ApiOptions, secret: string): Caller | undefined {
  const caller = callerWith(options, secret);
  return caller === JOINER || caller?.acl.area('node', 'write') ? caller : undefined;
}

/** What the messages of the inbox topic may do. Throws if nothing. */
export function inboxAuthorizer(options: ApiOptions): Authorizer {
  if (!aclsAreOn(options)) return Authorizer.MANAGEMENT;
  const { inboxPolicy: name, log } = options;
  if (name === undefined) throw denied('ACLs are on, and the API was started without --inbox-policy');
  const policy = log.state.aclPolicies.get(name);
  if (!policy) throw denied(`the inbox's policy "${name}" (--inbox-policy) does not exist`);
  return new Authorizer([policy.rules]);
}
