import { findKafka } from '../../apps/cli/src/dev/kafka-programs.js';
import { prepareKafka } from '../../apps/cli/src/dev/kafka.js';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { runProgram } from '../../apps/cli/src/dev/programs.js';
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

/** Changes the quota of Drover's client id. */
export function alterQuota(kafka: TestKafka, ...change: string[]): Promise<void> {
  return alterSettings(kafka, 'clients', 'drover', ...change);
}

/** With Kafka's own tool. */
export async function alterSettings(
  { brokers }: TestKafka,
  type: string,
  name: string,
  ...change: string[]
): Promise<void> {
  const { java, classpath } = await findKafka();
  const tool = ['-cp', classpath, '-XX:TieredStopAtLevel=1', 'kafka.admin.ConfigCommand'];
  const client = ['--bootstrap-server', brokers.join(), '--entity-type', type, '--entity-name', name];
  await runProgram({ command: java, args: [...tool, ...client, '--alter', ...change] });
}
