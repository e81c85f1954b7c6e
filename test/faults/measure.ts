import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from './run.js';
import type { Aim } from './schedule.js';

/** For a process that has just started to settle, so that one fault's cost is not counted as the next one's. */
const REST_MS = 3_000;

const AIMS: readonly Aim[] = [
  { action: 'kill', target: 'writer' },
  { action: 'pause', target: 'writer' },
  { action: 'stop', target: 'writer' },
  { action: 'stop', target: 'api-1' },
  { action: 'kill', target: 'leader of events' },
  { action: 'pause', target: 'leader of events' },
];

/** Inflicts single faults, and says what each cost the clients. */
export async function measure(run: Run, rounds: number, say: (line: string) => void): Promise<void> {
  const { writes, failures } = run.traffic;
  for (const aim of AIMS) {
    const [waitsMs, failedBefore]: [number[], number] = [[], failures.length];
    for (let round = 0; round < rounds; round++) {
      await sleep(REST_MS);
      const from = writes.length;
      await run.outlast(aim, () => {
        waitsMs.push(Math.max(...writes.slice(from).map(({ sentMs, answeredMs }) => answeredMs - sentMs)));
      });
    }
    const seconds = waitsMs.sort((a, b) => a - b).map((ms) => (ms / 1000).toFixed(2));
    const failed = failures.slice(failedBefore);
    const statuses = [...new Set(failed.map(({ status }) => status))].join(', ');
    say(
      `${aim.action} ${aim.target}: the slowest write took ${seconds.join(', ')} s; ${failed.length} requests failed ${statuses}`,
    );
  }
}
