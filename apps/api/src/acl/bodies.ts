import { z } from 'zod';
import { lenient, nsToMs, roleNamed, type CommandOf, type State } from '#libs/domain';
import { badRequest, Query, quote } from '../http/index.js';
import { note, notSupported, text } from '../wire/fields.js';

/** Every replica holds every policy, and each request looks through its token's. */
const MAX_RULES_LENGTH = 64 * 1024;
const MAX_LINKS = 256;
/** A token's name is part of every commit that it asks for. */
const MAX_TOKEN_NAME_LENGTH = 256;
/** People write years to mean "never". A century still fits a client's 64 bits. */
const MAX_LIFE_MS = 100 * 365 * 24 * 3_600_000;

export const bootstrapBody = lenient({
  BootstrapSecret: text.refine((secret) => secret === '' || z.guid().safeParse(secret).success, 'must be a UUID'),
});

export const policyBody = lenient({
  Name: text,
  Description: note(text),
  Rules: z.string().max(MAX_RULES_LENGTH, `takes more than ${MAX_RULES_LENGTH} characters`).default(''),
  JobACL: notSupported('policies for workload identities (job ACLs)'),
});

export const roleBody = lenient({
  ID: text,
  Name: text,
  Description: note(text),
  Policies: z
    .array(lenient({ Name: z.string().min(1) }))
    .max(MAX_LINKS)
    .default([]),
});

export const tokenBody = lenient({
  AccessorID: text,
  SecretID: text,
  Name: z
    .string()
    .max(MAX_TOKEN_NAME_LENGTH)
    .refine((name) => !/\p{Cc}/u.test(name), 'may not hold control characters')
    .default(''),
  Type: z.enum(['client', 'management'], 'must be client or management'),
  Policies: z.array(z.string().min(1)).max(MAX_LINKS).default([]),
  Roles: z
    .array(lenient({ ID: text, Name: text }))
    .max(MAX_LINKS)
    .default([]),
  Global: z.boolean().optional(),
  ExpirationTTL: z.union([z.string(), z.number().nonnegative()]).default(''),
  ExpirationTime: z.iso.datetime({ offset: true }).optional(),
});
type TokenBody = z.output<typeof tokenBody>;

type Terms = Omit<CommandOf<'UpdateAclToken'>, 'type' | 'accessorId'>;

export function termsOf(state: State, { Name, Type, Policies, Roles }: TokenBody): Terms {
  const roleIds = Roles.map((link) => {
    const id = link.ID || roleNamed(state, link.Name)?.id;
    if (id === undefined) throw badRequest(`cannot find role ${quote(link.Name)}`);
    return id;
  });
  return {
    name: Name,
    management: Type === 'management',
    policies: [...new Set(Policies)],
    roleIds: [...new Set(roleIds)],
  };
}

export function expiryOf({
  ExpirationTTL: ttl,
  ExpirationTime: time,
}: TokenBody): Pick<CommandOf<'CreateAclToken'>, 'lifeMs' | 'expiresAtMs'> {
  const asQuery = new Query(`?${new URLSearchParams({ ExpirationTTL: String(ttl) }).toString()}`);
  const lifeMs = Math.ceil((typeof ttl === 'number' ? nsToMs(ttl) : asQuery.durationMs('ExpirationTTL')) ?? 0) || null;
  const expiresAtMs = time === undefined ? null : Date.parse(time);
  if ((lifeMs ?? 0) > MAX_LIFE_MS) throw badRequest('ExpirationTTL is at most 100 years; leave it out for no expiry');
  return { lifeMs, expiresAtMs };
}
