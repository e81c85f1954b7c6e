import { nodeNames } from '../node/find.js';
import { route, type Api } from '../remote/api.js';
import { NoMatch } from '../remote/choose.js';
import type { Registration } from '../remote/wire.js';
import { table } from '../terminal/layout.js';
import { show } from '../terminal/output.js';
import { shortId, status } from '../terminal/words.js';

interface Listing {
  readonly Namespace: string;
  readonly Services: readonly { readonly ServiceName: string; readonly Tags: readonly string[] }[];
}

export async function listServices(api: Api): Promise<void> {
  await show(await api.list<Listing>('services'), (listings) =>
    table(
      listings.flatMap(({ Namespace, Services }) => Services.map((service) => ({ Namespace, ...service }))),
      {
        Service: ({ ServiceName }) => ServiceName,
        Namespace: api.spansNamespaces && (({ Namespace }) => Namespace),
        Tags: ({ Tags }) => Tags.join(', '),
      },
      'No services.',
    ),
  );
}

export async function showService(api: Api, _flags: object, name: string): Promise<void> {
  const copies = await api.list<Registration>(route`service/${name}`, { all: true });
  await show(copies, async () => {
    if (copies.length === 0)
      throw new NoMatch(`The service ${name} has no copy. \`drover service list\` lists those that have.`);
    const names = await nodeNames(api);
    return table(copies, {
      Address: ({ Address, Port }) => `${Address.includes(':') ? `[${Address}]` : Address}:${Port}`,
      Checks: ({ Passing }) => status(Passing ? 'passing' : 'failing'),
      Job: ({ JobID }) => JobID,
      Alloc: ({ AllocID }) => shortId(AllocID),
      Node: ({ NodeID }) => names(NodeID),
      Tags: ({ Tags }) => Tags.join(', '),
    });
  });
}
