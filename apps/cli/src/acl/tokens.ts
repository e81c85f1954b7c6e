import { readText } from '../files/read.js';
import { route, type Api } from '../remote/api.js';
import { named, only } from '../remote/choose.js';
import { fields, table } from '../terminal/layout.js';
import { hint, report, show } from '../terminal/output.js';
import { bold, joined, type Text } from '../terminal/text.js';
import { NS_PER_MS, shortId, when } from '../terminal/words.js';

interface Token {
  readonly AccessorID: string;
  readonly SecretID?: string;
  readonly Name: string;
  readonly Type: string;
  readonly Global: boolean;
  readonly Policies: readonly string[] | null;
  readonly Roles: readonly { readonly ID?: string; readonly Name?: string }[] | null;
  readonly CreateTime: string | null;
  readonly ExpirationTime: string | null;
}

interface TokenFlags {
  readonly name?: string;
  readonly type?: string;
  readonly global?: boolean;
  readonly policy?: readonly string[];
  readonly roleName?: readonly string[];
  readonly roleId?: readonly string[];
  readonly ttl?: number;
}

const grantsOf = ({ Policies, Roles }: Token): Text =>
  joined([...(Policies ?? []), ...(Roles ?? []).map(({ Name }) => `role ${Name}`)]);

function tokenLines(token: Token, secret?: string): Text[] {
  return fields({
    'Accessor ID': token.AccessorID,
    'Secret ID': secret && bold(secret),
    Name: token.Name,
    Type: `${token.Type}, ${token.Global ? 'for every region' : 'for this region'}`,
    Policies: grantsOf(token),
    Created: when(token.CreateTime),
    Expires: when(token.ExpirationTime) || 'never',
  });
}

async function showNew(token: Token): Promise<void> {
  await show(token, () => tokenLines(token, token.SecretID));
  hint('Keep the secret: it is not shown again.');
}

/** By its name, or else by the start of its accessor. The text may be a secret, so it stays out of every URL. */
async function findToken(api: Api, text: string): Promise<Token> {
  const tokens = await api.list<Token>('acl/tokens');
  const byId = tokens.filter(({ AccessorID }) => AccessorID.startsWith(named(text, 'token')));
  const byName = tokens.filter(({ Name }) => Name === text);
  return only(byName.length > 0 && byId[0]?.AccessorID !== text ? byName : byId, {
    noun: 'token',
    text,
    cellsOf: ({ AccessorID, Name, Type }) => [AccessorID, Name, Type],
    lister: 'acl token list',
  });
}

function termsOf({ name, type, policy, roleName, roleId }: TokenFlags): Partial<Token> {
  const Roles = [...(roleId ?? []).map((ID) => ({ ID })), ...(roleName ?? []).map((Name) => ({ Name }))];
  return {
    ...(name !== undefined && { Name: name }),
    ...(type !== undefined && { Type: type }),
    ...(policy && { Policies: policy }),
    ...(Roles.length > 0 && { Roles }),
  };
}

export async function bootstrap(api: Api, _flags: object, path?: string): Promise<void> {
  const BootstrapSecret = path === undefined ? undefined : (await readText(path)).trim();
  if (BootstrapSecret === '') throw new Error('The file holds no secret.');
  await showNew(await api.put<Token>('acl/bootstrap', { BootstrapSecret }));
}

export async function createToken(api: Api, flags: TokenFlags): Promise<void> {
  const ExpirationTTL = flags.ttl && flags.ttl * NS_PER_MS;
  await showNew(
    await api.put<Token>('acl/token', { Type: 'client', ...termsOf(flags), Global: flags.global, ExpirationTTL }),
  );
}

export async function updateToken(api: Api, flags: TokenFlags, text: string): Promise<void> {
  const { AccessorID, Name, Type, Policies, Roles } = await findToken(api, text);
  const kept = flags.type === 'management' ? { Name } : { Name, Type, Policies, Roles };
  await show(await api.put<Token>(route`acl/token/${AccessorID}`, { ...kept, ...termsOf(flags) }), tokenLines);
}

export async function listTokens(api: Api): Promise<void> {
  await show(await api.list<Token>('acl/tokens'), (tokens) =>
    table(
      tokens,
      {
        Accessor: ({ AccessorID }) => shortId(AccessorID),
        Name: ({ Name }) => Name,
        Type: ({ Type }) => Type,
        Global: ({ Global }) => (Global ? 'yes' : 'no'),
        Expires: ({ ExpirationTime }) => when(ExpirationTime) || 'never',
        Policies: grantsOf,
      },
      'No tokens.',
    ),
  );
}

export async function showToken(api: Api, _flags: object, text: string): Promise<void> {
  await show(await findToken(api, text), tokenLines);
}

export async function showOwnToken(api: Api): Promise<void> {
  await show(await api.get<Token>('acl/token/self'), tokenLines);
}

export async function deleteToken(api: Api, _flags: object, text: string): Promise<void> {
  const { AccessorID, Name } = await findToken(api, text);
  report(
    await api.delete(route`acl/token/${AccessorID}`),
    `Deleted the token ${shortId(AccessorID)}${Name && ` (${Name})`}.`,
  );
}
