import { findKafka } from '../../apps/cli/src/dev/kafka-programs.js';
import { prepareKafka } from '../../apps/cli/src/dev/kafka.js';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { type Server, startServer } from './server.js';

export interface TestKafka extends Server {
  readonly brokers: string[];
}

/** A real, empty Kafka broker on loopback. */
export function startKafka(): Promise<TestKafka> {
  return startServer('kafka', 'kill', async (place) =>
    prepareKafka(await findKafka(), { ...place, port: await freePort(), controllerPort: await freePort() }),
  );
}
