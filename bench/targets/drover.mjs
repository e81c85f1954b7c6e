// What the two Drover targets share.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

/** With `BENCH_PROFILE` set to a folder, each of Drover's processes writes a CPU profile there on SIGUSR2. */
export function spawnDrover(spawn, name, args, env = {}) {
  const profiling = process.env.BENCH_PROFILE ? ['--import', beside('profiler.mjs')] : [];
  return spawn(name, process.execPath, [...profiling, beside('../../bin/drover.js'), ...args], {
    env: { ...env, BENCH_NAME: name },
  });
}

/** A target made of the processes that `startParts` starts, which it returns by the name under which memory is reported. */
export async function systemOf({ scratch, port, spawn }, startParts) {
  const url = `http://127.0.0.1:${port}`;
  let parts = await startParts();
  let fleet;
  const all = () => Object.values(parts).flat();
  const crash = () => Promise.all(all().map((process) => process.kill()));
  return {
    url,
    pids: () => all().map(({ pid }) => pid),
    parts: () => Object.entries(parts).map(([name, processes]) => [name, processes.map(({ pid }) => pid)]),
    async startFleet({ nodes }) {
      const file = join(scratch, 'nodes.json');
      writeFileSync(file, JSON.stringify(nodes));
      fleet = spawn('fleet', process.execPath, [beside('drover-fleet.mjs'), url, file]);
      return { pids: () => [fleet.pid] };
    },
    crash,
    async restart() {
      parts = await startParts();
    },
    async stop() {
      await fleet?.kill();
      await crash();
    },
  };
}
