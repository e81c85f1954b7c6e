#!/usr/bin/env node
// Runs the same workloads against Nomad and other targets in turn, and prints the comparison.
import { writeFileSync } from 'node:fs';
import { availableParallelism, loadavg, totalmem } from 'node:os';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Cluster } from './cluster.mjs';
import nomad from './nomad-target.mjs';
import { report } from './report.mjs';
import { SCALES } from './specs.mjs';
import { check, secondsSince } from './util.mjs';
import drain from './workloads/drain.mjs';
import latency from './workloads/latency.mjs';
import placeSpread from './workloads/place-spread.mjs';
import place, { fill } from './workloads/place.mjs';
import reads from './workloads/reads.mjs';
import recovery from './workloads/recovery.mjs';
import rollout from './workloads/rollout.mjs';

// Always run in this order. Those that need a loaded cluster go on using the one that `place` filled.
const WORKLOADS = [
  { name: 'place', run: place, needs: 'empty' },
  { name: 'reads', run: reads, needs: 'loaded' },
  { name: 'latency', run: latency, needs: 'loaded' },
  { name: 'drain', run: drain, needs: 'loaded' },
  { name: 'rollout', run: rollout, needs: 'loaded' },
  { name: 'recovery', run: recovery, needs: 'loaded' },
  { name: 'place-spread', run: placeSpread, needs: 'empty' },
];

const USAGE = `usage: node compare.mjs [--target MODULE.mjs]... [--runs N] [--scale ${Object.keys(SCALES).join('|')}]
                        [--json FILE] [--port N] [--limit SECONDS] [--without-nomad] [WORKLOAD...]
workloads: ${WORKLOADS.map(({ name }) => name).join(' ')}`;

async function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      target: { type: 'string', multiple: true, default: [] },
      runs: { type: 'string', default: '1' },
      scale: { type: 'string', default: 'usual' },
      json: { type: 'string' },
      port: { type: 'string', default: '22000' },
      limit: { type: 'string' },
      'without-nomad': { type: 'boolean' },
    },
  });
  const [runs, port] = [Number(values.runs), Number(values.port)];
  check(Number.isInteger(runs) && runs >= 1 && runs <= 50, '--runs must be from 1 to 50');
  check(Number.isInteger(port) && port >= 1024 && port <= 65_436, '--port must be from 1024 to 65436');
  check(Object.hasOwn(SCALES, values.scale), `unknown scale ${values.scale}`);
  const sizes = { ...SCALES[values.scale], limit: Number(values.limit ?? SCALES[values.scale].limit) };
  check(sizes.limit >= 1 && sizes.limit <= 3600, '--limit must be from 1 to 3600');
  for (const name of positionals)
    check(
      WORKLOADS.some((workload) => workload.name === name),
      `unknown workload ${name}`,
    );
  const workloads = WORKLOADS.filter(({ name }) => positionals.length === 0 || positionals.includes(name));

  const targets = values['without-nomad'] ? [] : [nomad];
  for (const path of values.target) {
    const { default: target } = await import(pathToFileURL(path));
    check(target?.name && target.start, `${path} must export default { name, start }`);
    check(
      targets.every(({ name }) => name !== target.name),
      `two targets are named ${target.name}`,
    );
    targets.push(target);
  }
  check(targets.length > 0, 'there is no target to run');
  return { runs, port, scale: values.scale, sizes, json: values.json, workloads, targets };
}

let cluster;
let stopping = Promise.resolve();
let isInterrupted = false;

function stopCluster() {
  if (cluster) stopping = cluster.stop();
  cluster = undefined;
  return stopping;
}

async function runWorkload(workload, target, { sizes, port }) {
  if (workload.needs === 'empty') await stopCluster();
  if (isInterrupted) return undefined;
  const isNew = !cluster;
  const current = (cluster ??= new Cluster(sizes));
  if (isNew) await current.bounded('start-up', current.start(target, port));
  if (isNew && workload.needs === 'loaded') await current.bounded('loading', fill(current));
  await current.bounded('settling', current.settle());
  return current.bounded(workload.name, workload.run(current));
}

async function runAll(options, results) {
  for (let run = 1; run <= options.runs; run++) {
    for (const target of run % 2 ? options.targets : options.targets.toReversed()) {
      for (const workload of options.workloads) {
        const start = performance.now();
        const outcome = await runWorkload(workload, target, options).then(
          (figures) => ({ figures }),
          (error) => ({ error: error.message }),
        );
        if (isInterrupted) return;
        results.push({ target: target.name, run, workload: workload.name, ...outcome });
        const verdict = outcome.error ? `FAILED: ${outcome.error}` : 'verified';
        console.error(
          `run ${run}, ${target.name}, ${workload.name} (${secondsSince(start).toFixed(0)} s in all): ${verdict}`,
        );
        if (outcome.error) await stopCluster();
      }
      await stopCluster();
    }
  }
}

const options = await readOptions().catch((error) => {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
});
const machine = {
  cores: availableParallelism(),
  memoryGiB: Math.round(totalmem() / 2 ** 30),
  loadAtStart: loadavg()[0],
};
const results = [];

const interruption = new Promise((resolve) => {
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'uncaughtException']) {
    process.on(event, (cause) => {
      if (!isInterrupted) console.error('stopping:', cause);
      isInterrupted = true;
      resolve();
    });
  }
});
await Promise.race([runAll(options, results), interruption]);
await stopCluster();

const { scale, sizes, runs, json } = options;
console.log(
  `Scale ${scale}, ${runs} run(s), ${machine.cores} cores, ${machine.memoryGiB} GiB, load ${machine.loadAtStart} at the start.\n`,
);
console.log(
  report(
    results,
    options.targets.map(({ name }) => name),
    runs,
  ),
);
if (json) writeFileSync(json, `${JSON.stringify({ scale, sizes, machine, results }, null, 2)}\n`);
process.exit(isInterrupted ? 130 : Number(results.some(({ error }) => error)));
