// Reads from the loaded, otherwise idle cluster over 16 kept-alive connections.
import { openConnection } from '../http-load.mjs';
import { check, groupBy, secondsSince, sum } from '../util.mjs';
import { verify } from '../verify.mjs';

const CONCURRENCY = 16;
const MAX_REQUESTS = 2_000_000;
const KEEP_EVERY = 97;
const MAX_KEPT = 50;

// Goes round `ids`. Some answers are kept and checked afterwards, so that parsing does not slow the load.
async function hammer(url, { ids, path, isRight }, seconds) {
  const kept = [];
  let [sent, bytes] = [0, 0];
  const start = performance.now();
  const worker = async (connection) => {
    while (sent < MAX_REQUESTS && secondsSince(start) < seconds) {
      const n = sent++;
      const id = ids[n % ids.length];
      const body = await connection.get(path.replace('ID', id));
      bytes += sum(body.map((piece) => piece.length));
      if (n % KEEP_EVERY === 0 && kept.length < MAX_KEPT) kept.push([id, body]);
    }
  };
  const connections = Array.from({ length: CONCURRENCY }, () => openConnection(url));
  await Promise.all(connections.map(worker)).finally(() => connections.forEach(({ close }) => close()));
  const rate = sent / secondsSince(start);
  for (const [id, body] of kept) {
    check(isRight(JSON.parse(Buffer.concat(body)), id), `wrong answer from ${path.replace('ID', id)}`);
  }
  return { rate, size: bytes / sent / 1024 };
}

export default async function reads(cluster) {
  const { system, jobs, nodes, scale } = cluster;
  const byNode = groupBy(await verify(cluster), (alloc) => alloc.NodeID);
  const isWholeJob = (job, id) => job?.ID === id && job.TaskGroups?.[0]?.Tasks?.length === 1;
  const endpoints = [
    { path: '/v1/job/ID', ids: [...jobs.keys()], isRight: isWholeJob },
    {
      path: '/v1/node/ID/allocations',
      ids: [...nodes.keys()],
      isRight: (allocs, id) =>
        allocs.length === (byNode.get(id)?.length ?? 0) &&
        allocs.every((alloc) => alloc.NodeID === id && isWholeJob(alloc.Job, alloc.JobID)),
    },
    { path: '/v1/nodes', ids: [''], isRight: (list) => list.length === nodes.size },
  ];
  const figures = [];
  for (const endpoint of endpoints) {
    await hammer(system.url, endpoint, scale.readSeconds / 5); // warm-up
    const { rate, size } = await hammer(system.url, endpoint, scale.readSeconds);
    figures.push(
      { name: `GET ${endpoint.path}`, unit: 'req/s', better: 'higher', value: rate },
      { name: `GET ${endpoint.path}, mean answer`, unit: 'KiB', value: size },
    );
  }
  return figures;
}
