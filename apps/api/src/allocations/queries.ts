import { isForeign, isHiddenFromForeignNode, jobKey, versionKey, type Allocation } from '#libs/domain';
import type { Entry, Reader, Selection } from '#libs/projections';
import { readPage, type Page } from '../access/index.js';
import { found, type Query } from '../http/index.js';
import type { Wire } from '../wire/values.js';
import { allocationShape, allocationStub } from './shape.js';

/** Loads the jobs that these allocations embed, and returns the way to give each its full shape. */
export async function wholeAllocations(
  reader: Reader,
  allocations: readonly Allocation[],
): Promise<(alloc: Allocation) => Wire> {
  const keyOf = (alloc: Allocation): string => versionKey(alloc, alloc.jobVersion);
  const versions = await reader.referenced('jobVersions', allocations.map(keyOf));
  const jobs = await reader.referenced('jobs', allocations.map(jobKey));
  return (alloc) => {
    const job = jobs.get(jobKey(alloc));
    const summary = job?.row.createIndex === alloc.jobCreateIndex ? job.derived : null;
    const { row: version } = found(versions.get(keyOf(alloc)), 'job version');
    return allocationShape(alloc, { version, status: summary?.status ?? 'dead' });
  };
}

async function shownToNode(reader: Reader, entries: Entry<'allocations'>[]): Promise<Entry<'allocations'>[]> {
  const nodeId = entries.find(({ row }) => isHiddenFromForeignNode(row))?.row.nodeId;
  const node = nodeId === undefined ? undefined : (await reader.referenced('nodes', [nodeId])).get(nodeId);
  return node && isForeign(node.row) ? entries.filter(({ row }) => !isHiddenFromForeignNode(row)) : entries;
}

interface Which extends Pick<Selection, 'scope' | 'namespace'> {
  readonly keep?: (alloc: Allocation) => boolean;
}

export function listAllocations(reader: Reader, query: Query, which: Which): Promise<Page> {
  const { keep = () => true, ...where } = which;
  // A node's list holds whole allocations, and every other list stubs.
  const whole = where.scope?.[0] === 'node';
  const withResources = query.flag('resources');
  const withTaskStates = query.flag('task_states', true);
  const needsJobs = whole || withResources || query.text('filter') !== undefined;
  return readPage(reader, query, { table: 'allocations', ...where }, async (entries) => {
    const kept = (whole ? await shownToNode(reader, entries) : entries).filter(({ row }) => keep(row));
    const wholeOf = await wholeAllocations(reader, needsJobs ? kept.map(({ row }) => row) : []);
    const stubOf = (alloc: Allocation): Wire => {
      const stub = allocationStub(alloc);
      if (withResources) stub.AllocatedResources = wholeOf(alloc).AllocatedResources;
      if (!withTaskStates) stub.TaskStates = null;
      return stub;
    };
    return kept.map(({ row, cursor }) => ({
      cursor,
      shown: whole ? wholeOf(row) : stubOf(row),
      whole: () => wholeOf(row),
    }));
  });
}
