import { endDryRun, type PreviewFlags } from '../drain/preview.js';
import { nodeNames, type NodeNames } from '../node/find.js';
import { follow, type FollowFlags } from '../program/follow.js';
import type { Api } from '../remote/api.js';
import type { Labels } from '../remote/wire.js';
import { acceptRisk } from '../terminal/confirm.js';
import { table } from '../terminal/layout.js';
import { print, printLines, report, show } from '../terminal/output.js';
import { still, type Row, type RowState, type View } from '../terminal/progress.js';
import { bold, green, joined, red, yellow, type Text } from '../terminal/text.js';
import { shortId, status } from '../terminal/words.js';

interface PoolPlan {
  readonly Name: string;
  readonly Status: string;
  readonly Desired: number;
  readonly Keep: number;
  readonly Add: number;
  readonly Replace: number;
  readonly Remove: number;
}

interface Plan {
  readonly Safe: boolean;
  readonly Objections: readonly string[];
  readonly Pools: readonly PoolPlan[];
}

interface Pool {
  readonly Name: string;
  readonly Status: string;
  readonly Desired: number;
  readonly Reason: string;
  readonly Members: readonly { ID: string; NodeID: string; Status: string; Reason: string }[];
}

interface Fleet {
  readonly Spec: object | null;
  readonly Converged: boolean;
  readonly Pools: readonly Pool[];
  readonly Strays: readonly { ID: string; Provider: string; Reason: string }[];
  readonly ProviderErrors: Labels | null;
}

const MEMBER_STATES: Readonly<Record<string, RowState>> = { ready: 'done', dead: 'bad', disconnected: 'bad' };

function planLines({ Safe, Objections, Pools }: Plan): Text[] {
  const change = (count: number, paint: (text: Text) => Text): Text => (count > 0 ? paint(count) : '');
  const pools = table(
    Pools.filter(({ Desired, Remove }) => Desired + Remove > 0),
    {
      Pool: ({ Name }) => Name,
      Status: ({ Status }) => status(Status),
      Desired: ({ Desired }) => Desired,
      Keep: ({ Keep }) => Keep || '',
      Add: ({ Add }) => change(Add, green),
      Replace: ({ Replace }) => change(Replace, yellow),
      Remove: ({ Remove }) => change(Remove, red),
    },
    'The fleet has no members, and would have none.',
  );
  const verdict = Safe
    ? [[green('Safe:'), ' every running job has somewhere to go.']]
    : [bold(red('Not safe:')), ...Objections.map((each) => `  ${each}`)];
  return [...pools, ...verdict];
}

function poolRows({ Name, Status, Desired, Reason, Members }: Pool, names: NodeNames): Row[] {
  const ready = Members.filter((member) => member.Status === 'ready').length;
  const isSettled = Status === 'active' && ready === Desired && Members.length === Desired;
  if (isSettled && Desired === 0) return [];
  const summary = Status === 'active' ? `${ready} of ${Desired} ready` : Status;
  return [
    { key: `pool ${Name}`, state: isSettled ? 'done' : 'busy', cells: [bold(Name), summary, Reason] },
    ...Members.map((member): Row => ({
      key: member.ID,
      state: MEMBER_STATES[member.Status] ?? 'busy',
      cells: [
        `  ${shortId(member.ID)}`,
        member.Status,
        joined([member.NodeID && names(member.NodeID), member.Reason], ': '),
      ],
    })),
  ];
}

async function viewOf(api: Api, { Spec, Converged, Pools, Strays, ProviderErrors }: Fleet): Promise<View> {
  if (!Spec) return { headline: 'No fleet spec has been applied', rows: [] };
  const names = await nodeNames(api);
  return {
    headline: Converged ? 'The fleet matches its spec' : 'The fleet does not match its spec yet',
    rows: Pools.flatMap((pool) => poolRows(pool, names)),
    notes: [
      ...Strays.map(({ ID, Provider, Reason }) => yellow(`Stray machine ${ID} of the ${Provider} provider: ${Reason}`)),
      ...Object.entries(ProviderErrors ?? {}).map(([provider, error]) =>
        red(`The ${provider} provider cannot list its machines: ${error}`),
      ),
    ],
  };
}

async function followFleet(api: Api, flags: FollowFlags): Promise<void> {
  const last = await follow(
    async () => {
      const state = await api.get<Fleet>('fleet');
      return { state, view: await viewOf(api, state), ended: state.Converged || !state.Spec };
    },
    flags,
    'The provisioner goes on. `drover fleet status --monitor` follows it.',
  );
  report(last);
}

export async function showFleet(api: Api, flags: FollowFlags & { readonly monitor?: boolean }): Promise<void> {
  if (flags.monitor) return followFleet(api, flags);
  await show(await api.get<Fleet>('fleet'), async (fleet) => still(await viewOf(api, fleet)));
}

export async function applyFleet(api: Api, flags: PreviewFlags & FollowFlags, path: string): Promise<number | void> {
  const spec = await (await import('../files/spec-files.js')).readFleetFile(path);
  const plan = await api.put<Plan>('fleet/plan', spec);
  printLines(planLines(plan));
  if (flags.dryRun) return endDryRun(plan);
  if (!plan.Safe) await acceptRisk('Apply it anyway?', flags.yes);
  const fleet = await api.put<Fleet>('fleet', spec, { force: !plan.Safe });
  print();
  print('Applied the spec.');
  return flags.detach ? report(fleet) : followFleet(api, flags);
}
