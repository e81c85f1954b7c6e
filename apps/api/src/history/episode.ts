import { timeOfDayMs } from '#libs/clock';
import { groupKey, hasEnded, isActive, type Authorizer, type JobIdentity } from '#libs/domain';
import type { HistoryReader, Reader } from '#libs/projections';
import { screened } from '../access/screened-reader.js';
import { badRequest, found, type Call } from '../http/index.js';

/** A drain ends when its last copy has exited, which may be before the replacement is healthy. */
const AFTERMATH_MS = 30_000;
const MAX_GROUPS = 12;
/** Bound the search for the groups of a large drain. */
const MAX_NODES = 50;
const MAX_ALLOCATIONS_OF_A_NODE = 2000;

export type GroupName = JobIdentity & { readonly group: string };

/** A drain or a deployment: when it was, and whose copies it touched. */
export interface Episode {
  readonly startMs: number;
  /** Null while it goes on. */
  readonly endMs: number | null;
  readonly groups: readonly GroupName[];
  /** It may have touched more groups than these. */
  readonly truncated: boolean;
}

type Times = Pick<Episode, 'startMs' | 'endMs'>;
type Finder = (id: string, history: HistoryReader, reader: Reader, acl: Authorizer) => Promise<Episode>;

/** The times and commits to chart: from just before its first commit, to a little after its last. */
export async function spanOf(
  history: HistoryReader,
  { startMs, endMs }: Times,
): Promise<{ after: number; upTo: number; untilMs: number }> {
  const untilMs = Math.max(startMs, Math.min((endMs ?? Infinity) + AFTERMATH_MS, timeOfDayMs()));
  const upTo = endMs === null ? history.position : await history.indexAt(endMs + AFTERMATH_MS);
  return { after: await history.indexAt(startMs - 1), upTo, untilMs };
}

/** The services that were on these nodes. Batch and system jobs do not move, so they have no copies to keep up. */
async function drainOf(history: HistoryReader, acl: Authorizer, nodeIds: string[], times: Times): Promise<Episode> {
  const span = await spanOf(history, times);
  const groups = new Map<string, GroupName>();
  for (const nodeId of nodeIds.slice(0, MAX_NODES)) {
    if (groups.size > MAX_GROUPS) break;
    for (const alloc of await history.lifelines().existing(['node', nodeId], span, MAX_ALLOCATIONS_OF_A_NODE)) {
      const wasThere = !hasEnded(alloc) || alloc.modifyIndex > span.after;
      const cameLater = alloc.createTimeMs > (times.endMs ?? Infinity);
      if (wasThere && !cameLater && alloc.jobType === 'service' && acl.namespace(alloc.namespace, 'read-job')) {
        groups.set(groupKey(alloc, alloc.group), alloc);
      }
    }
  }
  const truncated = groups.size > MAX_GROUPS || nodeIds.length > MAX_NODES;
  const sorted = [...groups].sort(([a], [b]) => a.localeCompare(b)).map(([, group]) => group);
  return { ...times, groups: sorted.slice(0, MAX_GROUPS), truncated };
}

const FINDERS: Readonly<Record<string, Finder>> = {
  async node(id, history, reader, acl) {
    const { row: node } = found(await reader.get('nodes', id), 'node');
    const { startedAtMs, updatedAtMs } = found(node.lastDrain ?? undefined, 'drain');
    return drainOf(history, acl, [id], { startMs: startedAtMs, endMs: node.drain ? null : updatedAtMs });
  },

  async drain(id, history, reader, acl) {
    const { row: operation } = found(await reader.get('drainOperations', id), 'drain');
    const timeOf = async (index: number): Promise<number> => (await history.lifelines().timeOf(index)) ?? timeOfDayMs();
    const inStatus = (wanted: string): string[] =>
      operation.nodes.filter(({ status }) => status === wanted).map(({ nodeId }) => nodeId);
    return drainOf(history, acl, ['draining', 'complete', 'canceled', 'waiting'].flatMap(inStatus), {
      startMs: await timeOf(operation.createIndex),
      endMs: operation.status === 'draining' ? null : await timeOf(operation.modifyIndex),
    });
  },

  async deployment(id, _history, reader) {
    const { row: deployment } = found(await reader.get('deployments', id), 'deployment');
    const { namespace, jobId, jobCreateIndex, groups } = deployment;
    return {
      startMs: deployment.createTimeMs,
      endMs: isActive(deployment) ? null : deployment.modifyTimeMs,
      groups: groups.slice(0, MAX_GROUPS).map(({ group }) => ({ namespace, jobId, jobCreateIndex, group })),
      truncated: groups.length > MAX_GROUPS,
    };
  },
};

export function episodeOf({ query, acl }: Call): (history: HistoryReader) => Promise<Episode> {
  const given = Object.entries(FINDERS).flatMap(([name, find]) => query.all(name).map((id) => ({ id, find })));
  const [only] = given;
  if (!only || given.length > 1) {
    throw badRequest(
      `Availability needs exactly one of node, drain and deployment, and was given ${given.length || 'none'}`,
    );
  }
  return async (history) => {
    await history.dependOn();
    history.index = Math.max(history.index, history.position);
    return only.find(only.id, history, screened(history.present(), acl), acl);
  };
}
