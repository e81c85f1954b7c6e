#!/usr/bin/env node
// What time does to one of Drover's stacks: an idle cluster's cost, and a restart after much churn.
// usage: node growth.mjs kafka|embedded idle|churn [COMMITS]
import { Cluster } from './cluster.mjs';
import { SCALES, serviceJob } from './specs.mjs';
import { cpuSeconds, pssMiB } from './usage.mjs';
import { check, percentile, secondsSince, sleep } from './util.mjs';
import { fill } from './workloads/place.mjs';
import recovery from './workloads/recovery.mjs';

const IDLE_SECONDS = 60;
const CHURNERS = 128;
const EVALUATIONS = 30;
/** Short, so that the churn's leftovers are collected within the run, as they would be over months. */
const COLLECT_AFTER_SECONDS = 5;
/** V8 gives back the heap that a flood grew only once the process has been quiet for a while. */
const REST_SECONDS = 120;
const RESTARTS = 3;
const PORTS = { young: 22_200, old: 22_300 };

const clusters = [];

async function startCluster(target, sizes, port) {
  const cluster = new Cluster({ ...sizes, limit: 3600 });
  clusters.push(cluster);
  await cluster.bounded('start-up', cluster.start(target, port));
  return cluster;
}

/** This route is answered from the replica, so its index is the log's. */
async function commitsOf({ system }) {
  const answer = await fetch(`${system.url}/v1/operator/scheduler/configuration`);
  await answer.arrayBuffer();
  return Number(answer.headers.get('x-nomad-index'));
}

async function idle(target) {
  const cluster = await startCluster(target, { ...SCALES.small, nodes: 3, jobs: 1, count: 3 }, PORTS.young);
  await fill(cluster);
  await sleep(REST_SECONDS * 1000);
  const parts = cluster.system.parts();
  const [commits, used] = [await commitsOf(cluster), parts.map(([, pids]) => cpuSeconds(pids))];
  await sleep(IDLE_SECONDS * 1000);
  parts.forEach(([name, pids], at) =>
    console.log(`${name}: ${((100 * (cpuSeconds(pids) - used[at])) / IDLE_SECONDS).toFixed(1)}% of a core`),
  );
  console.log(`${(await commitsOf(cluster)) - commits} commits in ${IDLE_SECONDS} s`);
}

/** Runs jobs, evaluates them again and again, and purges them, until the log is this long. */
async function age(cluster, commits) {
  const [start, first] = [performance.now(), await commitsOf(cluster)];
  let reached = first;
  const churner = async (_, id) => {
    for (let round = 0; reached < commits; round++) {
      const Job = serviceJob(`churn-${id}-${round}`, 1);
      await cluster.api.retry(() => cluster.api.post('/v1/jobs', { Job }));
      for (let left = EVALUATIONS; left > 0; left--) await cluster.api.post(`/v1/job/${Job.ID}/evaluate`, {});
      const purge = await fetch(`${cluster.system.url}/v1/job/${Job.ID}?purge=true`, { method: 'DELETE' });
      check(purge.ok, `a purge answered ${purge.status}`);
      reached = Math.max(reached, (await purge.json()).Index);
    }
  };
  const progress = setInterval(() => console.error(`${reached} commits`), 60_000);
  await Promise.all(Array.from({ length: CHURNERS }, churner)).finally(() => clearInterval(progress));
  console.log(`${reached} commits, at ${Math.round((reached - first) / secondsSince(start))} a second`);
  await sleep(3 * COLLECT_AFTER_SECONDS * 1000);
}

const droverMiB = ({ system }) => pssMiB(system.parts()[0][1]);

async function restart(cluster) {
  const [{ value: seconds }] = await cluster.bounded('a restart', recovery(cluster));
  await cluster.settle();
  return { seconds, mebibytes: droverMiB(cluster) };
}

async function churn(target, commits) {
  process.env.DROVER_COLLECT_AFTER = `${COLLECT_AFTER_SECONDS}s`;
  const old = await startCluster(target, SCALES.usual, PORTS.old);
  await fill(old);
  await old.bounded('churn', age(old, commits));
  const young = await startCluster(target, SCALES.usual, PORTS.young);
  await fill(young);
  for (const seconds of [0, REST_SECONDS]) {
    await sleep(seconds * 1000);
    const [ofYoung, ofOld] = [young, old].map((cluster) => droverMiB(cluster).toFixed(0));
    console.log(`Drover's PSS after ${seconds} s of rest: young ${ofYoung}, old ${ofOld} MiB`);
  }
  const samples = [];
  for (let run = 0; run < RESTARTS; run++) samples.push({ young: await restart(young), old: await restart(old) });
  for (const [figure, name] of [
    ['seconds', 'restart → first write (s)'],
    ['mebibytes', "Drover's PSS after it (MiB)"],
  ]) {
    const [ofYoung, ofOld] = ['young', 'old'].map((which) =>
      percentile(
        samples.map((sample) => sample[which][figure]),
        0.5,
      ),
    );
    console.log(`${name}: young ${ofYoung.toFixed(1)}, old ${ofOld.toFixed(1)}, ${(ofOld / ofYoung).toFixed(2)}×`);
  }
}

const [stack, workload, commits = '1000000'] = process.argv.slice(2);
const run = { idle, churn }[workload];
if (!['kafka', 'embedded'].includes(stack) || !run || !/^\d+$/.test(commits)) {
  console.error('usage: node growth.mjs kafka|embedded idle|churn [COMMITS]');
  process.exit(2);
}
const interruption = new Promise((_, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => reject(new Error(signal)));
});
const { default: target } = await import(`./targets/${stack}.mjs`);
const error = await Promise.race([run(target, Number(commits)), interruption]).catch((thrown) => thrown);
if (error) console.error(error.message);
for (const cluster of clusters) await cluster.stop();
process.exit(Number(Boolean(error)));
