// The real Nomad as a target: one server with its default tuning, and a simulated fleet.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

export default {
  name: 'nomad',

  async start({ dir, scratch, port, spawn }) {
    const startServer = () =>
      spawn('server', beside('nomad-server'), [process.env.DROVER_TEST_NOMAD ?? 'nomad', dir, String(port)]);
    let server = startServer();
    let fleet;
    return {
      url: `http://127.0.0.1:${port}`,
      pids: () => [server.pid],
      async startFleet({ nodes }) {
        const file = join(scratch, 'nodes.json');
        writeFileSync(file, JSON.stringify(nodes));
        fleet = spawn('fleet', process.execPath, [beside('nomad-fleet.mjs'), String(port + 1), file]);
        return { pids: () => [fleet.pid] };
      },
      crash: () => server.kill(),
      async restart() {
        server = startServer();
      },
      async stop() {
        await fleet?.kill();
        await server.kill();
      },
    };
  },
};
