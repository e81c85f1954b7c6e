import { nodeNames, type NodeNames } from '../node/find.js';
import { EXIT } from '../program/exit.js';
import { follow, type FollowFlags, type Sighting } from '../program/follow.js';
import { route, type Api } from '../remote/api.js';
import { FEW, named, only } from '../remote/choose.js';
import { acceptRisk } from '../terminal/confirm.js';
import { table } from '../terminal/layout.js';
import { hint, print, report, show } from '../terminal/output.js';
import { still, type Row, type RowState } from '../terminal/progress.js';
import { assignments, counted, shortId, status } from '../terminal/words.js';
import { Movers } from './movers.js';
import { endDryRun, printPreview } from './preview.js';
import { drainBody, termsOf, type DrainFlags } from './spec.js';
import type { Move, Operation, Preview, Remaining } from './wire.js';

type Selection = { NodePool: string } | { NodeIDs: string[] } | { Filter: string };

const NODE_STATES: Readonly<Record<string, readonly [RowState, string]>> = {
  waiting: ['waiting', 'waiting its turn'],
  draining: ['busy', 'draining'],
  complete: ['done', 'drained'],
  canceled: ['bad', 'cancelled'],
};

const drainedOf = ({ Nodes }: Operation): string =>
  `${Nodes.filter(({ Status }) => Status === 'complete').length} of ${Nodes.length}`;

function headlineOf(operation: Operation): string {
  const { Status, Selection } = operation;
  if (Status === 'canceled') return `The drain of ${Selection} was cancelled, with ${drainedOf(operation)} drained`;
  return `${Status === 'draining' ? 'Draining' : 'Drained'} ${Selection}: ${drainedOf(operation)} nodes done`;
}

/** Each node has a row, and below it are its allocations. */
function watcherOf(
  api: Api,
  id: string,
  names: NodeNames,
  expected: readonly Move[] = [],
): () => Promise<Sighting<Operation>> {
  const movers = new Movers(api, expected);
  const homes = new Map(expected.map(({ AllocID, NodeID }) => [AllocID, NodeID]));
  return async () => {
    const state = await api.get<Operation>(route`drain/${id}`);
    for (const { NodeID, Remaining } of state.Nodes) for (const { AllocID } of Remaining) homes.set(AllocID, NodeID);
    const waiting = new Set(state.Nodes.filter(({ Status }) => Status === 'waiting').map(({ NodeID }) => NodeID));
    const isQueued = ({ AllocID }: Remaining): boolean => waiting.has(homes.get(AllocID) ?? '');
    const below = new Map(state.Nodes.map(({ NodeID }): [string, Row[]] => [NodeID, []]));
    const remaining = state.Nodes.flatMap(({ Remaining }) => Remaining);
    const ended = state.Status !== 'draining';
    for (const row of await movers.rows(remaining, ended, isQueued)) {
      below.get(homes.get(row.key) ?? '')?.push({ ...row, cells: row.cells.with(0, ['  ', row.cells[0] ?? '']) });
    }
    const rows = state.Nodes.flatMap(({ NodeID, Status }): Row[] => {
      const [rowState, text] = NODE_STATES[Status] ?? ['waiting', Status];
      return [{ key: NodeID, state: rowState, cells: [names(NodeID), text] }, ...(below.get(NodeID) ?? [])];
    });
    return { state, view: { headline: headlineOf(state), rows }, ended };
  };
}

async function followOperation(
  id: string,
  look: () => Promise<Sighting<Operation>>,
  flags: FollowFlags,
): Promise<number> {
  const goesOn = `The drain goes on. \`drover drain status --monitor ${shortId(id)}\` follows it, and \`drover drain cancel ${shortId(id)}\` cancels it.`;
  const last = await follow(look, flags, goesOn);
  report(last);
  if (last.Nodes.some(({ Status }) => Status !== 'complete')) return EXIT.failed;
  hint('Each takes no work until: drover node eligibility --enable NODE');
  return EXIT.done;
}

export async function drainSeveral(
  api: Api,
  flags: DrainFlags,
  selection: Selection,
  subject: string,
): Promise<number | void> {
  const body = { ...selection, ...drainBody(flags), MaxNodes: flags.maxNodes };
  const [preview, names] = await Promise.all([api.put<Preview>('drains/plan', body), nodeNames(api)]);
  printPreview(preview, `Draining ${subject}`, names);
  if (flags.dryRun) return endDryRun(preview);
  if (!preview.Safe) await acceptRisk(`Drain ${subject} anyway?`, flags.yes);
  const operation = await api.put<Operation>('drains', body);
  const { ID, Nodes, MaxNodes } = operation;
  print();
  print(
    `Began drain ${shortId(ID)} of ${counted(Nodes.length, 'node')}, ${MaxNodes} at a time, each ${termsOf(flags)}.`,
  );
  return flags.detach ? report(operation) : followOperation(ID, watcherOf(api, ID, names, preview.Moves), flags);
}

async function findOperation(api: Api, text: string): Promise<Operation> {
  return only(await api.list<Operation>('drains', { prefix: named(text, 'drain'), ...FEW }), {
    noun: 'drain',
    text,
    cellsOf: ({ ID, Selection, Status }) => [ID, Selection, Status],
    lister: 'drain list',
  });
}

export async function listOperations(api: Api): Promise<void> {
  await show(await api.list<Operation>('drains', { reverse: true }), (operations) =>
    table(
      operations,
      {
        ID: ({ ID }) => shortId(ID),
        Of: ({ Selection }) => Selection,
        Status: ({ Status }) => status(Status),
        Drained: drainedOf,
        Meta: ({ Meta }) => assignments(Meta),
      },
      'No drains of several nodes. `drover node status` shows single nodes that drain.',
    ),
  );
}

export async function showOperation(
  api: Api,
  flags: FollowFlags & { readonly monitor?: boolean },
  text: string,
): Promise<number | void> {
  const [{ ID }, names] = await Promise.all([findOperation(api, text), nodeNames(api)]);
  const look = watcherOf(api, ID, names);
  if (flags.monitor) return followOperation(ID, look, flags);
  const { state, view } = await look();
  await show(state, () => still(view));
}

export async function cancelOperation(
  api: Api,
  flags: { readonly keepIneligible?: boolean },
  text: string,
): Promise<void> {
  const { ID } = await findOperation(api, text);
  const operation = await api.delete<Operation>(route`drain/${ID}`, { mark_eligible: !flags.keepIneligible });
  report(operation, `${headlineOf(operation)}.`);
}
