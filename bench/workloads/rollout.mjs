// Replaces every allocation of one large job on the loaded cluster, canaries first.
import { serviceJob } from '../specs.mjs';
import { check, secondsSince } from '../util.mjs';
import { createdAt, healthyAt, verify, verifyPace } from '../verify.mjs';

const ID = 'rollout';
const update = { MaxParallel: 50, Canary: 5, AutoPromote: true };

async function deploy(cluster, version) {
  const job = serviceJob(ID, cluster.scale.rollout, { update, release: String(version) });
  await cluster.submit([job]);
  await cluster.api.watch(`/v1/job/${ID}/deployment`, (deployment) => {
    if (deployment?.JobVersion !== version) return false;
    check(!['failed', 'cancelled'].includes(deployment.Status), `the deployment is ${deployment.Status}`);
    return deployment.Status === 'successful';
  });
  return job;
}

const allocsOf = async (cluster) => (await verify(cluster)).filter((alloc) => alloc.JobID === ID);

export default async function rollout(cluster) {
  await deploy(cluster, 0);
  const old = new Set((await allocsOf(cluster)).map((alloc) => alloc.ID));
  await cluster.settle();

  const start = performance.now();
  const job = await deploy(cluster, 1);
  const seconds = secondsSince(start);

  // The last old allocations may still be reporting that they have stopped.
  await cluster.waitUntilRunning([job]);
  const allocs = (await allocsOf(cluster)).sort((a, b) => createdAt(a) - createdAt(b));
  check(
    allocs.every((alloc) => alloc.JobVersion === 1 && !old.has(alloc.ID)),
    'not every allocation was replaced',
  );
  const canariesHealthy = Math.max(...allocs.slice(0, update.Canary).map(healthyAt));
  check(createdAt(allocs[update.Canary]) >= canariesHealthy, 'the rollout went on before its canaries were healthy');
  verifyPace(allocs, update.MaxParallel);
  return [{ name: 'submit → deployment successful', unit: 's', better: 'lower', value: seconds }];
}
