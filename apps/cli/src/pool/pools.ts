import { jobTable } from '../job/describe.js';
import { nodeTable } from '../node/status.js';
import { readUsage } from '../node/usage.js';
import { ALL_NAMESPACES, optional, route, type Api } from '../remote/api.js';
import type { JobStub, Labels, NodeStub } from '../remote/wire.js';
import { fields, section, table } from '../terminal/layout.js';
import { report, show } from '../terminal/output.js';
import { abridged, assignments } from '../terminal/words.js';

/** The built-in pool that holds every node. */
const ALL_POOL = 'all';

interface Pool {
  readonly Name: string;
  readonly Description: string;
  readonly Meta: Labels | null;
  readonly SchedulerConfiguration: {
    readonly SchedulerAlgorithm: string;
    readonly MemoryOversubscriptionEnabled?: boolean;
  } | null;
}

interface ListFlags {
  readonly filter?: string;
}

export async function listPools(api: Api, { filter }: ListFlags): Promise<void> {
  await show(await api.list<Pool>('node/pools', { filter }), async (pools) => {
    const nodes = await optional(api.list<NodeStub>('nodes'));
    const count = (counts: (node: NodeStub) => boolean): ((pool: Pool) => number) | false =>
      nodes !== undefined &&
      (({ Name }) => nodes.filter((node) => [ALL_POOL, node.NodePool].includes(Name) && counts(node)).length);
    return table(
      pools,
      {
        Name: ({ Name }) => Name,
        Nodes: count(() => true),
        Usable: count((node) => node.Status === 'ready' && node.SchedulingEligibility === 'eligible'),
        Draining: count((node) => node.Drain),
        Description: ({ Description }) => Description,
      },
      'No pools.',
    );
  });
}

export async function showPool(api: Api, _flags: object, name?: string): Promise<void> {
  if (name === undefined) return listPools(api, {});
  await show(await api.get<Pool>(route`node/pool/${name}`), async (pool) => {
    const [nodes = [], usage] = await Promise.all([
      optional(api.list<NodeStub>(route`node/pool/${name}/nodes`, { resources: true })),
      optional(readUsage(api)),
    ]);
    const { SchedulerAlgorithm, MemoryOversubscriptionEnabled: oversubscribes } = pool.SchedulerConfiguration ?? {};
    return [
      ...fields({
        Pool: pool.Name,
        Description: pool.Description,
        Algorithm: SchedulerAlgorithm,
        Oversubscription: oversubscribes !== undefined && (oversubscribes ? 'on' : 'off'),
        Meta: assignments(pool.Meta),
      }),
      ...section(
        'Nodes',
        abridged(nodes, (some) => nodeTable(some, usage)),
      ),
    ];
  });
}

export async function listPoolNodes(api: Api, { filter }: ListFlags, name: string): Promise<void> {
  await show(await api.list<NodeStub>(route`node/pool/${name}/nodes`, { filter }), (nodes) => nodeTable(nodes));
}

export async function listPoolJobs(api: Api, { filter }: ListFlags, name: string): Promise<void> {
  const namespace = api.namespace ?? ALL_NAMESPACES;
  await show(await api.list<JobStub>(route`node/pool/${name}/jobs`, { filter, namespace }), jobTable);
}

export async function applyPool(api: Api, _flags: object, path: string): Promise<void> {
  const { readPoolFile } = await import('../files/spec-files.js');
  const pool = await readPoolFile(path);
  report(await api.put('node/pools', pool), `Applied the pool in ${path === '-' ? 'the standard input' : path}.`);
}

export async function deletePool(api: Api, _flags: object, name: string): Promise<void> {
  report(await api.delete(route`node/pool/${name}`), `Deleted the pool ${name}.`);
}
