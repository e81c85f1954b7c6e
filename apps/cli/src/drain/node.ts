import { findNode } from '../node/find.js';
import { EXIT } from '../program/exit.js';
import { follow } from '../program/follow.js';
import { route, type Api } from '../remote/api.js';
import type { NodeStub } from '../remote/wire.js';
import { acceptRisk } from '../terminal/confirm.js';
import { hint, print, report } from '../terminal/output.js';
import { counted, shortId } from '../terminal/words.js';
import { Movers } from './movers.js';
import { drainSeveral } from './operation.js';
import { endDryRun, printPreview } from './preview.js';
import { drainBody, metaOf, termsOf, type DrainFlags } from './spec.js';
import type { NodeProgress, Preview, Remaining } from './wire.js';

interface NodeDrainFlags extends DrainFlags {
  readonly disable?: boolean;
  readonly keepIneligible?: boolean;
  readonly monitor?: boolean;
  readonly filter?: string;
}

/** What to type for it. A name that a shell would not take as one plain word is no use there. */
const handleOf = ({ ID, Name }: NodeStub): string => (/^\w[\w.-]*$/.test(Name) ? Name : shortId(ID));

function headlineOf(name: string, { Status, Remaining }: NodeProgress): string {
  if (Status === 'draining') return `Draining ${name}: ${counted(Remaining.length, 'allocation')} left`;
  return Status === 'complete' ? `${name} is drained` : `The drain of ${name} was cancelled`;
}

async function followDrain(
  api: Api,
  node: NodeStub,
  flags: DrainFlags,
  expected?: readonly Remaining[],
): Promise<number> {
  const movers = new Movers(api, expected);
  const last = await follow(
    async () => {
      const state = await api.get<NodeProgress>(route`node/${node.ID}/drain`);
      if (state.Status === 'none') throw new Error(`${node.Name} is not draining.`);
      const ended = state.Status !== 'draining';
      const view = { headline: headlineOf(node.Name, state), rows: await movers.rows(state.Remaining, ended) };
      return { state, view, ended };
    },
    flags,
    `The drain goes on. \`drover node drain ${handleOf(node)}\` with --monitor follows it, and with --disable cancels it.`,
  );
  report(last);
  if (last.Status !== 'complete') return EXIT.failed;
  hint(`It takes no work until: drover node eligibility --enable ${handleOf(node)}`);
  return EXIT.done;
}

async function cancelDrain(api: Api, node: NodeStub, flags: NodeDrainFlags): Promise<void> {
  const answer = await api.put(route`node/${node.ID}/drain`, {
    MarkEligible: !flags.keepIneligible,
    Meta: metaOf(flags),
  });
  const eligible = !flags.keepIneligible || node.SchedulingEligibility === 'eligible';
  const what = node.Drain ? `Cancelled the drain of ${node.Name}` : `${node.Name} is not draining`;
  report(answer, `${what}. It is ${eligible ? 'eligible' : 'ineligible'}.`);
}

async function drainOne(api: Api, node: NodeStub, flags: DrainFlags): Promise<number | void> {
  const body = drainBody(flags);
  const preview = await api.put<Preview>(route`node/${node.ID}/drain/plan`, body);
  printPreview(preview, `Draining ${node.Name}`);
  if (flags.dryRun) return endDryRun(preview);
  if (!preview.Safe) await acceptRisk(`Drain ${node.Name} anyway?`, flags.yes);
  const answer = await api.put(route`node/${node.ID}/drain`, body);
  print();
  print(`Began to drain ${node.Name}, ${termsOf(flags)}.`);
  return flags.detach ? report(answer) : followDrain(api, node, flags, [...preview.Moves, ...preview.Stops]);
}

export async function drainNodes(api: Api, flags: NodeDrainFlags, texts: string[]): Promise<number | void> {
  if (flags.keepIneligible && !flags.disable) throw new Error('--keep-ineligible needs --disable.');
  if (flags.filter !== undefined) {
    if (texts.length > 0) throw new Error('Name the nodes, or give --filter, but not both.');
    return drainSeveral(api, flags, { Filter: flags.filter }, 'the nodes that match');
  }
  const nodes: NodeStub[] = [];
  for (const text of texts) nodes.push(await findNode(api, text));
  const [node] = nodes;
  if (!node) throw new Error('Name the node to drain. `drover node status` lists them.');
  if (nodes.length > 1) {
    if (flags.disable || flags.monitor)
      throw new Error('--disable and --monitor take one node. See `drover drain --help`.');
    return drainSeveral(api, flags, { NodeIDs: nodes.map(({ ID }) => ID) }, `${nodes.length} nodes`);
  }
  if (flags.disable) return cancelDrain(api, node, flags);
  return flags.monitor ? followDrain(api, node, flags) : drainOne(api, node, flags);
}
