// Drover's services as separate processes, on one Kafka broker that fsyncs every commit, and Postgres.
import { join } from 'node:path';
import { findKafka } from '../../dist/apps/cli/src/dev/kafka-programs.js';
import { prepareKafka } from '../../dist/apps/cli/src/dev/kafka.js';
import { findPostgres } from '../../dist/apps/cli/src/dev/postgres-programs.js';
import { preparePostgres } from '../../dist/apps/cli/src/dev/postgres.js';
import { spawnDrover, systemOf } from './drover.mjs';

export default {
  name: 'drover-kafka',

  async start(context) {
    const { dir, port, spawn } = context;
    const programs = await findKafka({ say: console.error });
    const [kafka, postgres] = await Promise.all([
      prepareKafka(programs, { directory: join(dir, 'kafka'), port: port + 1, controllerPort: port + 2 }),
      preparePostgres(findPostgres(), { directory: join(dir, 'postgres'), port: port + 3 }),
    ]);
    const server = ({ name, command, args, cwd, env, uid, gid, beforeStart }) => {
      beforeStart?.();
      if (uid === undefined) return spawn(name, command, args, { cwd, env });
      return spawn(name, 'setpriv', [`--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', command, ...args], {
        cwd,
        env,
      });
    };
    const service = (name, ...args) =>
      spawnDrover(spawn, name, [name, `--kafka-brokers=${kafka.brokers.join()}`, ...args], {
        DROVER_DATABASE_URL: postgres.url,
      });
    return systemOf(context, () => ({
      Drover: [service('api', `--port=${port}`), service('reconciler'), service('drainer')],
      Kafka: [server(kafka.launch)],
      Postgres: [server(postgres.launch)],
    }));
  },
};
