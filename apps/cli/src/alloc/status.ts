import { optional, route, type Api } from '../remote/api.js';
import { RemoteError } from '../remote/remote.js';
import type { Alloc, AllocStub, ByName, TaskState } from '../remote/wire.js';
import { aligned, fields, section, table } from '../terminal/layout.js';
import { isVerbose, show } from '../terminal/output.js';
import { dim, joined, type Text } from '../terminal/text.js';
import { counted, mebibytes, shortId, size, status, timestamp, when } from '../terminal/words.js';
import { activeFirst, allocTable, isActive, noteOn, stateOf } from './describe.js';
import { findAnyAlloc, type ChoiceFlags } from './find.js';

const RECENT_EVENTS = 10;

interface Check {
  readonly Check: string;
  readonly Service: string;
  readonly Status: string;
  readonly Output: string;
}

interface Stats {
  readonly Tasks: ByName<{
    readonly ResourceUsage: { MemoryStats: { RSS: number }; CpuStats: { TotalTicks: number } };
  }>;
}

function checkTable(checks: ByName<Check> = {}): Text[] {
  return table(Object.values(checks), {
    Service: ({ Service }) => Service,
    Check: ({ Check }) => Check,
    Status: ({ Status }) => status(Status),
    Output: ({ Output }) => Output.trim(),
  });
}

function taskSection(alloc: Alloc, name: string, task: TaskState, stats?: Stats): Text[] {
  const [granted, used] = [alloc.AllocatedResources?.Tasks[name], stats?.Tasks[name]?.ResourceUsage];
  const cpu = granted && `${used ? `${Math.round(used.CpuStats.TotalTicks)} of ` : ''}${granted.Cpu.CpuShares} MHz`;
  const memory = granted && `${used ? `${size(used.MemoryStats.RSS)} of ` : ''}${mebibytes(granted.Memory.MemoryMB)}`;
  const events = isVerbose() ? task.Events : task.Events.slice(-RECENT_EVENTS);
  return section(`Task ${name}`, [
    joined([
      status(task.Failed ? 'failed' : task.State),
      task.Restarts > 0 && counted(task.Restarts, 'restart'),
      cpu,
      memory,
    ]),
    ...aligned(events.map(({ Time, Type, DisplayMessage }) => [dim(timestamp(Time)), Type, DisplayMessage])),
  ]);
}

async function describeAlloc(api: Api, alloc: Alloc, withStats = false): Promise<Text[]> {
  // The node may be out of reach, and the rest is worth seeing all the same.
  const readChecks = (): Promise<Text[]> =>
    optional(api.get<ByName<Check>>(route`client/allocation/${alloc.ID}/checks`)).then(checkTable, (error: unknown) => {
      if (error instanceof RemoteError) return [dim(`Unknown: ${error.message}`)];
      throw error;
    });
  const [checks, stats] = await Promise.all([
    alloc.ClientStatus === 'running' ? readChecks() : [],
    withStats ? api.get<Stats>(route`client/allocation/${alloc.ID}/stats`) : undefined,
  ]);
  const ports = alloc.AllocatedResources?.Shared.Ports ?? [];
  return [
    ...fields({
      Allocation: [alloc.Name, dim('  ', alloc.ID)],
      Status: joined([status(stateOf(alloc)), noteOn(alloc)]),
      Job: `${alloc.JobID} v${alloc.JobVersion}, in the namespace ${alloc.Namespace}`,
      Node: [alloc.NodeName, dim('  ', shortId(alloc.NodeID))],
      Created: when(alloc.CreateTime),
      Deployment: shortId(alloc.DeploymentID),
      Replaces: shortId(alloc.PreviousAllocation),
      'Replaced by': shortId(alloc.NextAllocation),
      Ports: joined(
        ports.map(({ Label, HostIP, Value, To }) => `${Label} ${HostIP}:${Value}${To > 0 ? ` to ${To}` : ''}`),
      ),
    }),
    ...section('Checks', checks),
    ...Object.entries(alloc.TaskStates ?? {}).flatMap(([name, task]) => taskSection(alloc, name, task, stats)),
  ];
}

export async function listAllocs(api: Api, { filter, all }: { filter?: string; all?: boolean }): Promise<void> {
  const listed = await api.list<AllocStub>('allocations', { filter });
  const allocs = all || filter !== undefined ? listed : listed.filter(isActive);
  await show(allocs, () => (allocs.length > 0 ? allocTable(activeFirst(allocs)) : ['No allocations.']));
}

export async function showAlloc(
  api: Api,
  flags: ChoiceFlags & { readonly stats?: boolean },
  text?: string,
): Promise<void> {
  if (text === undefined) return listAllocs(api, {});
  await show(await findAnyAlloc(api, text, flags), (alloc) => describeAlloc(api, alloc, flags.stats));
}

export async function showChecks(api: Api, flags: ChoiceFlags, text: string): Promise<void> {
  const { ID } = await findAnyAlloc(api, text, flags);
  await show(await api.get<ByName<Check>>(route`client/allocation/${ID}/checks`), (checks) =>
    Object.keys(checks).length > 0 ? checkTable(checks) : ['No checks.'],
  );
}
