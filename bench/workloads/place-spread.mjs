// Fills an empty cluster with jobs that have constraints and are spread over racks.
import { RACKS, spreadJob } from '../specs.mjs';
import { check, groupBy } from '../util.mjs';
import { verify } from '../verify.mjs';
import { fill } from './place.mjs';

const SLACK = 5; // Spread is a preference, so a rack may have this many more than an even share.

export default async function placeSpread(cluster) {
  const seconds = await fill(cluster, spreadJob);

  const running = await verify(cluster);
  const metaOf = (alloc) => cluster.nodes.get(alloc.NodeID).meta;
  check(
    running.every((alloc) => metaOf(alloc).tier !== 'reserved'),
    'an allocation breaks its constraints',
  );
  const shares = groupBy(running, (alloc) => `${alloc.JobID} ${metaOf(alloc).rack}`);
  const fullest = Math.max(...[...shares.values()].map((allocs) => allocs.length));
  const even = cluster.scale.count / RACKS;
  check(fullest <= even + SLACK, `a job has ${fullest} allocations in one rack; an even share is ${even}`);
  return [
    { name: 'submit → all running', unit: 's', better: 'lower', value: seconds },
    { name: `most of one job in one rack (even is ${even})`, value: fullest },
  ];
}
