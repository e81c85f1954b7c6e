// Profiles its process from one SIGUSR2 to the next, into BENCH_PROFILE/<name>-<n>.cpuprofile.
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const session = new Session();
  session.connect();
  session.post('Profiler.enable');
  let signals = 0;
  process.on('SIGUSR2', () => {
    if (++signals % 2 === 1) return session.post('Profiler.start');
    const file = join(process.env.BENCH_PROFILE, `${process.env.BENCH_NAME}-${signals / 2}.cpuprofile`);
    session.post('Profiler.stop', (_error, { profile }) => writeFileSync(file, JSON.stringify(profile)));
  });
}
