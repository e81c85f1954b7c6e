import { allocTable, isActive, activeFirst } from '../alloc/describe.js';
import { remainingLines, type NodeProgress } from '../drain/wire.js';
import { route, type Api } from '../remote/api.js';
import { sortedBy } from '../remote/choose.js';
import type { AllocStub, ByName, Labels, NodeStub } from '../remote/wire.js';
import { aligned, fields, pairs, section, table } from '../terminal/layout.js';
import { isVerbose, show } from '../terminal/output.js';
import { dim, joined, type Text } from '../terminal/text.js';
import { abridged, assignments, duration, gauge, mebibytes, shortId, size, status, when } from '../terminal/words.js';
import { findNode } from './find.js';
import { readUsage, usageOf, type Usage } from './usage.js';

const RECENT_EVENTS = 5;

interface Node extends NodeStub {
  readonly MemberID: string;
  readonly Attributes: Labels;
  readonly Meta: Labels;
  readonly Drivers: ByName<object>;
  readonly HostVolumes: ByName<object> | null;
  readonly DrainStrategy: { readonly StartedAt: string; readonly ForceDeadline: string | null } | null;
  readonly LastDrain: { readonly Status: string; readonly UpdatedAt: string; readonly Meta: Labels | null } | null;
  readonly Events: readonly { readonly Timestamp: string; readonly Message: string }[];
}

interface HostStats {
  readonly Memory: { readonly Used: number; readonly Total: number };
  readonly CPU: readonly { readonly TotalPercent: number }[];
  readonly AllocDirStats: { readonly Used: number; readonly Size: number };
  readonly Uptime: number;
}

export interface StatusFlags {
  readonly filter?: string;
  readonly allocs?: boolean;
  readonly stats?: boolean;
}

const scheduling = (node: NodeStub): Text => status(node.Drain ? 'draining' : node.SchedulingEligibility);

export function nodeTable(nodes: readonly NodeStub[], usage?: (node: NodeStub) => Usage): Text[] {
  const share = (part: 'cpuMhz' | 'memoryMiB'): ((node: NodeStub) => Text) | false =>
    usage !== undefined && ((node) => gauge(usage(node)[part].used, usage(node)[part].total));
  return table(
    sortedBy(nodes, ({ Name }) => Name),
    {
      ID: ({ ID }) => shortId(ID),
      Name: ({ Name }) => Name,
      Pool: ({ NodePool }) => NodePool,
      DC: ({ Datacenter }) => Datacenter,
      Class: nodes.some(({ NodeClass }) => NodeClass) && (({ NodeClass }) => NodeClass),
      Address: isVerbose() && (({ Address }) => Address),
      Version: isVerbose() && (({ Version }) => Version),
      Status: ({ Status }) => status(Status),
      Scheduling: scheduling,
      Allocs: usage !== undefined && ((node) => usage(node).allocations),
      CPU: share('cpuMhz'),
      Memory: share('memoryMiB'),
    },
    'No nodes.',
  );
}

function drainOf({ DrainStrategy: drain, LastDrain: last }: Node): Text {
  const meta = assignments(last?.Meta);
  if (!drain) return last ? joined([[status(last.Status), ' ', when(last.UpdatedAt)], meta]) : '';
  const deadline = drain.ForceDeadline ? `deadline ${when(drain.ForceDeadline)}` : 'no deadline';
  return joined([`began ${when(drain.StartedAt)}`, deadline, meta]);
}

function hostLines({ CPU, Memory, AllocDirStats: disk, Uptime }: HostStats): Text[] {
  const busy = CPU.reduce((sum, core) => sum + core.TotalPercent, 0);
  return fields({
    CPU: [gauge(busy, 100 * CPU.length), `  of ${CPU.length} cores`],
    Memory: [gauge(Memory.Used, Memory.Total), `  ${size(Memory.Used)} of ${size(Memory.Total)}`],
    Disk: [gauge(disk.Used, disk.Size), `  ${size(disk.Used)} of ${size(disk.Size)}`],
    Uptime: duration(Uptime * 1000),
  });
}

async function describeNode(api: Api, node: Node, { stats }: StatusFlags): Promise<Text[]> {
  const [allocs, drain, host] = await Promise.all([
    api.list<AllocStub>(route`node/${node.ID}/allocations`),
    node.Drain ? api.get<NodeProgress>(route`node/${node.ID}/drain`) : undefined,
    stats ? api.get<HostStats>('client/stats', { node_id: node.ID }) : undefined,
  ]);
  const { cpuMhz: cpu, memoryMiB: memory } = usageOf(node, allocs);
  const events = isVerbose() ? node.Events : node.Events.slice(-RECENT_EVENTS);
  const listed = activeFirst(isVerbose() ? allocs : allocs.filter(isActive));
  return [
    ...fields({
      Node: [node.Name, dim('  ', node.ID)],
      Status: joined([status(node.Status), scheduling(node)]),
      [node.Drain ? 'Drain' : 'Last drain']: drainOf(node),
      Pool: node.NodePool,
      Datacenter: node.Datacenter,
      Class: node.NodeClass,
      Address: node.Address,
      Agent: node.Version,
      Member: node.MemberID,
      Drivers: Object.keys(node.Drivers).join(', '),
      Volumes: Object.keys(node.HostVolumes ?? {}).join(', '),
      Meta: assignments(node.Meta),
      CPU: [gauge(cpu.used, cpu.total), `  ${cpu.used} of ${cpu.total} MHz allocated`],
      Memory: [gauge(memory.used, memory.total), `  ${mebibytes(memory.used)} of ${mebibytes(memory.total)} allocated`],
    }),
    ...section('The drain waits for', remainingLines(drain?.Remaining ?? [])),
    ...section('The machine', host ? hostLines(host) : []),
    ...section(
      'Allocations',
      abridged(listed, (some) => allocTable(some, { node: false })),
    ),
    ...section('Events', aligned(events.map(({ Timestamp, Message }) => [dim(when(Timestamp)), Message]))),
    ...section('Attributes', isVerbose() ? pairs(node.Attributes) : []),
  ];
}

export async function listNodes(api: Api, { filter, allocs }: StatusFlags): Promise<void> {
  await show(await api.list<NodeStub>('nodes', { filter, resources: allocs }), async (nodes) =>
    nodeTable(nodes, allocs ? await readUsage(api) : undefined),
  );
}

export async function showNode(api: Api, flags: StatusFlags, text?: string): Promise<void> {
  if (text === undefined && flags.stats) throw new Error('--stats needs a node.');
  if (text === undefined) return listNodes(api, flags);
  if (flags.filter !== undefined) throw new Error('--filter is for the list. Leave out the node.');
  const { ID } = await findNode(api, text);
  await show(await api.get<Node>(route`node/${ID}`), (node) => describeNode(api, node, flags));
}
