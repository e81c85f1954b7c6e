import { route, type Api } from '../remote/api.js';
import { named, only } from '../remote/choose.js';
import { fields, table } from '../terminal/layout.js';
import { report, show } from '../terminal/output.js';
import type { Text } from '../terminal/text.js';
import { shortId } from '../terminal/words.js';

interface Role {
  readonly ID: string;
  readonly Name: string;
  readonly Description: string;
  readonly Policies: readonly { readonly Name: string }[];
}

interface RoleFlags {
  readonly name?: string;
  readonly description?: string;
  readonly policy?: readonly string[];
}

const policiesOf = ({ Policies }: Role): string => Policies.map(({ Name }) => Name).join(', ');
const roleLines = (role: Role): Text[] =>
  fields({ Role: role.Name, ID: role.ID, Description: role.Description, Policies: policiesOf(role) });

async function findRole(api: Api, text: string): Promise<Role> {
  const roles = await api.list<Role>('acl/roles');
  const exact = roles.filter(({ ID, Name }) => ID === text || Name === text);
  return only(exact.length > 0 ? exact : roles.filter(({ ID }) => ID.startsWith(named(text, 'role'))), {
    noun: 'role',
    text,
    cellsOf: ({ ID, Name }) => [ID, Name],
    lister: 'acl role list',
  });
}

export async function listRoles(api: Api): Promise<void> {
  await show(await api.list<Role>('acl/roles'), (roles) =>
    table(
      roles,
      {
        ID: ({ ID }) => shortId(ID),
        Name: ({ Name }) => Name,
        Policies: policiesOf,
        Description: ({ Description }) => Description,
      },
      'No roles.',
    ),
  );
}

export async function showRole(api: Api, _flags: object, text: string): Promise<void> {
  await show(await findRole(api, text), roleLines);
}

/** Without a role to change, it makes one. */
export async function writeRole(api: Api, { name, description, policy }: RoleFlags, text?: string): Promise<void> {
  const before = text === undefined ? undefined : await findRole(api, text);
  const role = await api.put<Role>('acl/role', {
    ID: before?.ID,
    Name: name ?? before?.Name,
    Description: description ?? before?.Description,
    Policies: policy?.map((Name) => ({ Name })) ?? before?.Policies,
  });
  await show(role, roleLines);
}

export async function deleteRole(api: Api, _flags: object, text: string): Promise<void> {
  const { ID, Name } = await findRole(api, text);
  report(await api.delete(route`acl/role/${ID}`), `Deleted the role ${Name}.`);
}
