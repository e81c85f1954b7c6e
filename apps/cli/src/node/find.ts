import { optional, type Api } from '../remote/api.js';
import { candidateLines, equals, FEW, named, NoMatch, only, sortedBy } from '../remote/choose.js';
import type { NodeStub } from '../remote/wire.js';
import { shortId } from '../terminal/words.js';

const cellsOf = ({ ID, Name, NodePool, Status }: NodeStub): string[] => [ID, Name, NodePool, Status];

/** By its name, or else by the start of its ID. */
export async function findNode(api: Api, text: string): Promise<NodeStub> {
  const [byName, byId] = await Promise.all([
    api.list<NodeStub>('nodes', { filter: equals('Name', text), ...FEW }),
    api.list<NodeStub>('nodes', { prefix: named(text, 'node'), ...FEW }),
  ]);
  if (byName.length + byId.length === 0) {
    const alike = await api.list<NodeStub>('nodes', { filter: `Name contains ${JSON.stringify(text)}`, ...FEW });
    const lines = candidateLines(
      sortedBy(alike, ({ Name }) => Name),
      cellsOf,
    );
    if (lines) throw new NoMatch(`No node is named ${JSON.stringify(text)}. Did you mean:\n${lines}`);
  }
  // A whole ID is never taken for the name that another node has given itself.
  const isWholeId = byId.some(({ ID }) => ID === text);
  return only(byName.length > 0 && !isWholeId ? byName : byId, {
    noun: 'node',
    text,
    cellsOf,
    lister: 'node status',
  });
}

export type NodeNames = (id: string) => string;

/** A node that is unknown, or that the token may not see, goes by its ID. */
export async function nodeNames(api: Api): Promise<NodeNames> {
  const names = new Map((await optional(api.list<NodeStub>('nodes')))?.map(({ ID, Name }) => [ID, Name]));
  return (id) => names.get(id) ?? shortId(id);
}
