import { readText } from '../files/read.js';
import { optional, route, type Api } from '../remote/api.js';
import { fields, section, table } from '../terminal/layout.js';
import { report, show } from '../terminal/output.js';

interface Policy {
  readonly Name: string;
  readonly Description: string;
  readonly Rules: string;
}

export async function listPolicies(api: Api): Promise<void> {
  await show(await api.list<Policy>('acl/policies'), (policies) =>
    table(policies, { Name: ({ Name }) => Name, Description: ({ Description }) => Description }, 'No policies.'),
  );
}

export async function showPolicy(api: Api, _flags: object, name: string): Promise<void> {
  await show(await api.get<Policy>(route`acl/policy/${name}`), ({ Name, Description, Rules }) => [
    ...fields({ Policy: Name, Description }),
    ...section('Rules', Rules.trimEnd().replaceAll('\t', '  ').split(/\r?\n/)),
  ]);
}

export async function applyPolicy(
  api: Api,
  { description }: { readonly description?: string },
  name: string,
  path: string,
): Promise<void> {
  const Rules = await readText(path);
  const Description = description ?? (await optional(api.get<Policy>(route`acl/policy/${name}`)))?.Description;
  report(await api.put(route`acl/policy/${name}`, { Name: name, Description, Rules }), `Applied the policy ${name}.`);
}

export async function deletePolicy(api: Api, _flags: object, name: string): Promise<void> {
  report(await api.delete(route`acl/policy/${name}`), `Deleted the policy ${name}.`);
}
