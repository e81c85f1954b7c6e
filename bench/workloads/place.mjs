// Fills an empty cluster, and records what that cost the control plane.
import { serviceJob } from '../specs.mjs';
import { cpuSeconds, diskMiB, pssMiB, rssMiB } from '../usage.mjs';
import { secondsSince } from '../util.mjs';
import { verify } from '../verify.mjs';

export async function fill(cluster, makeJob = serviceJob) {
  const { jobs: length, count } = cluster.scale;
  const jobs = Array.from({ length }, (_, i) => makeJob(`job-${i}`, count));
  const start = performance.now();
  await cluster.submit(jobs);
  await cluster.waitUntilRunning(jobs);
  return secondsSince(start);
}

export default async function place(cluster) {
  const { system, fleet } = cluster;
  const before = { control: cpuSeconds(system.pids()), fleet: cpuSeconds(fleet.pids()) };
  let peakRss = 0;
  const sample = () => (peakRss = Math.max(peakRss, rssMiB(system.pids())));
  const sampler = setInterval(sample, 500);
  const seconds = await fill(cluster).finally(() => clearInterval(sampler));
  const figures = [
    { name: 'submit → all running', unit: 's', better: 'lower', value: seconds },
    { name: 'control plane CPU', unit: 's', better: 'lower', value: cpuSeconds(system.pids()) - before.control },
    { name: 'control plane peak RSS', unit: 'MiB', better: 'lower', value: sample() },
    { name: 'control plane final PSS', unit: 'MiB', better: 'lower', value: pssMiB(system.pids()) },
    ...(system.parts?.() ?? []).map(([name, pids]) => ({ name: `of that, ${name}`, unit: 'MiB', value: pssMiB(pids) })),
    { name: 'on disk', unit: 'MiB', better: 'lower', value: diskMiB(cluster.dir) },
    { name: 'fleet CPU', unit: 's', value: cpuSeconds(fleet.pids()) - before.fleet },
  ];
  const running = await verify(cluster);
  return [...figures, { name: 'nodes used', value: new Set(running.map((alloc) => alloc.NodeID)).size }];
}
