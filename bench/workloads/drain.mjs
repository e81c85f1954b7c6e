// Drains a tenth of the loaded cluster's nodes at once.
import { GROUP } from '../specs.mjs';
import { groupBy, inParallel, secondsSince } from '../util.mjs';
import { verify, verifyPace } from '../verify.mjs';

const DRAIN_DEADLINE_NS = 3600e9; // Never reached, so nothing is forced off.
const GRACE_SECONDS = 5;

// Every tenth node in order of load, so that about a tenth of the work moves however it was packed.
function chooseNodes(cluster, running) {
  const byNode = groupBy(running, (alloc) => alloc.NodeID);
  const load = (id) => byNode.get(id)?.length ?? 0;
  return [...cluster.nodes.keys()].sort((a, b) => load(a) - load(b)).filter((_, i) => i % 10 === 5);
}

export default async function drain(cluster) {
  const { api, drained } = cluster;
  const before = await verify(cluster);
  for (const id of chooseNodes(cluster, before)) drained.add(id);
  const toMove = groupBy(
    before.filter((alloc) => drained.has(alloc.NodeID)),
    (alloc) => alloc.JobID,
  );
  const completeBefore = new Map(
    (await api.get('/v1/jobs')).map((job) => [job.ID, job.JobSummary.Summary[GROUP].Complete]),
  );
  const hasMoved = (job, counts) => counts.Complete >= completeBefore.get(job.ID) + toMove.get(job.ID).length;

  const start = performance.now();
  await inParallel([...drained], 16, (id) =>
    api.post(`/v1/node/${id}/drain`, { NodeID: id, DrainSpec: { Deadline: DRAIN_DEADLINE_NS } }),
  );
  await cluster.waitUntilRunning(
    [...toMove.keys()].map((id) => cluster.jobs.get(id)),
    hasMoved,
  );
  const moved = secondsSince(start);

  // Nomad can leave an empty node "draining" until its deadline, so this wait is short.
  const stillDraining = (nodes) => nodes.filter((node) => node.Drain).length;
  const isOver = (nodes) => stillDraining(nodes) === 0 || secondsSince(start) > moved + GRACE_SECONDS;
  const stuck = stillDraining(await api.watch('/v1/nodes', isOver));
  const complete = stuck === 0 ? secondsSince(start) : undefined;

  const old = new Set(before.map((alloc) => alloc.ID));
  const replacements = (await verify(cluster)).filter((alloc) => !old.has(alloc.ID));
  for (const allocs of groupBy(replacements, (alloc) => alloc.JobID).values()) verifyPace(allocs, 1);
  return [
    { name: 'start → allocations all moved', unit: 's', better: 'lower', value: moved },
    { name: 'start → all drains complete', unit: 's', better: 'lower', value: complete },
    { name: `empty nodes still draining ${GRACE_SECONDS} s later`, better: 'lower', value: stuck },
    { name: 'allocations moved', value: replacements.length },
    { name: 'most moves in one job', value: Math.max(...[...toMove.values()].map((allocs) => allocs.length)) },
  ];
}
