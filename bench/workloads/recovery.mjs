// Kills the loaded cluster's whole control plane with SIGKILL and starts it again. The fleet stays up.
import { processStat, withDescendants } from '../processes.mjs';
import { serviceJob } from '../specs.mjs';
import { check, secondsSince, sleep } from '../util.mjs';
import { verify } from '../verify.mjs';

export default async function recovery(cluster) {
  const { api, system } = cluster;
  const before = await verify(cluster);
  const pids = withDescendants(system.pids());
  const [lastWrite, firstWrite] = [serviceJob('before-crash', 1), serviceJob('after-crash', 1)];
  await cluster.submit([lastWrite]); // Acknowledged, so it must survive.
  await system.crash();
  await sleep(500);
  check(!pids.some(processStat), 'crash() left part of the control plane running');

  const start = performance.now();
  const writing = api.retry(() => cluster.submit([firstWrite])).then(() => secondsSince(start));
  const [written] = await Promise.all([writing, system.restart()]);
  await api.retry(() => cluster.waitUntilRunning([firstWrite]));
  const running = secondsSince(start);

  await cluster.waitUntilRunning([lastWrite]);
  const after = new Set((await verify(cluster)).map((alloc) => alloc.ID));
  check(
    before.every((alloc) => after.has(alloc.ID)),
    'running allocations were lost or replaced',
  );
  return [
    { name: 'restart → first successful write', unit: 's', better: 'lower', value: written },
    { name: 'restart → that job running', unit: 's', better: 'lower', value: running },
  ];
}
