import { route, type Api } from '../remote/api.js';
import type { Labels } from '../remote/wire.js';
import { pairsOf } from '../program/operands.js';
import { pairs } from '../terminal/layout.js';
import { report, show } from '../terminal/output.js';
import { findNode } from './find.js';

interface MetaFlags {
  readonly nodeId?: string;
  readonly unset?: readonly string[];
}

export async function setEligibility(
  api: Api,
  { enable, disable }: { readonly enable?: boolean; readonly disable?: boolean },
  text: string,
): Promise<void> {
  if (!enable && !disable) throw new Error('Give --enable or --disable.');
  const { ID, Name } = await findNode(api, text);
  const answer = await api.put(route`node/${ID}/eligibility`, { Eligibility: enable ? 'eligible' : 'ineligible' });
  report(
    answer,
    `${Name} ${enable ? 'is eligible: it takes new work.' : 'is ineligible: it keeps its work, and takes no more.'}`,
  );
}

export async function purgeNode(api: Api, _flags: object, text: string): Promise<void> {
  const { ID, Name, Status } = await findNode(api, text);
  if (Status !== 'down') throw new Error(`${Name} is ${Status}. Drain it and stop its agent first.`);
  report(await api.put(route`node/${ID}/purge`), `Purged ${Name}.`);
}

async function nodeIdOf(api: Api, text: string | undefined): Promise<string> {
  if (text === undefined) throw new Error('Name the node.');
  return (await findNode(api, text)).ID;
}

export async function readMeta(api: Api, { nodeId }: MetaFlags, text = nodeId): Promise<void> {
  const answer = await api.get<{ Meta: Labels }>('client/metadata', { node_id: await nodeIdOf(api, text) });
  await show(answer, ({ Meta }) => (Object.keys(Meta).length > 0 ? pairs(Meta) : ['The node has no meta.']));
}

export async function applyMeta(
  api: Api,
  { nodeId, unset = [] }: MetaFlags,
  first?: string,
  rest: string[] = [],
): Promise<void> {
  // Nomad names the node by a flag, and then every operand is a pair.
  const [text, ...words] = [nodeId ?? [], first ?? [], rest].flat();
  const removed = unset.flatMap((keys) => keys.split(',')).map((key) => [key, null]);
  const Meta: object = { ...Object.fromEntries(removed), ...pairsOf(words) };
  const answer = await api.put<{ Meta: Labels }>('client/metadata', { NodeID: await nodeIdOf(api, text), Meta });
  await show(answer, (now) => ['Changed the meta.', ...pairs(now.Meta)]);
}
