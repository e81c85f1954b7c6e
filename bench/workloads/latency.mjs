// Submits one count=1 job at a time to the loaded cluster.
import { GROUP, serviceJob } from '../specs.mjs';
import { check, percentile, wallClock } from '../util.mjs';
import { verify } from '../verify.mjs';

const WARM_UP = 10;
const CLOCK_SLACK_MS = 2;

async function timeOneJob(cluster, job) {
  const start = wallClock();
  await cluster.submit([job]);
  const write = wallClock() - start;
  const isRunning = (allocs) => allocs[0]?.ClientStatus === 'running';
  const [alloc] = await cluster.api.watch(`/v1/job/${job.ID}/allocations`, isRunning, 1);
  const running = wallClock() - start;
  // The node stamps this event when the allocation reaches it, and shares this machine's clock.
  const received = alloc.TaskStates?.[GROUP]?.Events?.find(({ Type }) => Type === 'Received')?.Time / 1e6 - start;
  check(received > -CLOCK_SLACK_MS && received < running + CLOCK_SLACK_MS, `${job.ID} has no credible Received event`);
  return { write, received, running };
}

export default async function latency(cluster) {
  const samples = [];
  for (let i = 0; i < WARM_UP + cluster.scale.samples; i++) {
    const sample = await timeOneJob(cluster, serviceJob(`single-${i}`, 1));
    if (i >= WARM_UP) samples.push(sample);
  }
  await verify(cluster);
  const names = { write: 'POST /v1/jobs', received: 'submit → node has it', running: 'submit → API shows running' };
  return Object.entries(names).flatMap(([key, name]) =>
    [50, 99].map((p) => ({
      name: `${name}, p${p}`,
      unit: 'ms',
      better: 'lower',
      value: percentile(
        samples.map((sample) => sample[key]),
        p / 100,
      ),
    })),
  );
}
