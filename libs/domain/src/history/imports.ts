import type { ImportEvent } from '../import/model.js';
import { keyOfSpec } from '../job/admit.js';
import { turn } from './allocations.js';
import { ofRow, type Tellers } from './fact.js';
import { wish } from './jobs.js';
import { nodeArrival } from './nodes.js';

export const importTellers: Tellers<ImportEvent> = {
  JobImported: ofRow(
    'jobs',
    ({ job }) => keyOfSpec(job.current.spec),
    (row, { job, version, stopped }) =>
      wish(row, job.current.spec, `was imported from Nomad as version ${version}${stopped ? ', stopped' : ''}`),
  ),
  NodeImported: ofRow(
    'nodes',
    ({ node }) => node.current.id,
    (node) => nodeArrival(node, 'was imported from Nomad'),
  ),
  AllocationImported: ofRow(
    'allocations',
    ({ allocation }) => allocation.current.id,
    (alloc) => turn(alloc, `on node ${alloc.nodeName} was imported from Nomad, as history`),
  ),
};
