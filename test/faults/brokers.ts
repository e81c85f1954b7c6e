import { randomBytes } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import kafkajs, { type Admin } from 'kafkajs';
import { findKafka } from '../../apps/cli/src/dev/kafka-programs.js';
import { acceptsConnections, freePort, LOOPBACK } from '../../apps/cli/src/dev/ports.js';
import { runProgram } from '../../apps/cli/src/dev/programs.js';
import { until } from '../support/until.js';
import { Process } from './process.js';
import type { Network } from './proxy.js';

const IDS = [1, 2, 3];
const JVM_FLAGS = [
  '-Xmx256m',
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:-UsePerfData',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.showDateTime=true',
];

interface Options {
  readonly directory: string;
  readonly network: Network;
  /** Each gets a listener of its own on every broker, which advertises that client's proxy. */
  readonly clients: readonly string[];
  /** How long Kafka bears a broker's silence. */
  readonly sessionMs: number;
}

export interface PartitionView {
  readonly leader: Process | undefined;
  readonly inSync: number;
}

async function settingsOf(id: number, port: number, controllers: number[], options: Options): Promise<string> {
  const direct = `DIRECT://${LOOPBACK}:${port}`;
  const listeners = [direct, `CONTROLLER://${LOOPBACK}:${controllers[id - 1]}`];
  const advertised = [direct];
  for (const [at, client] of options.clients.entries()) {
    const proxy = await options.network.connect(client, `kafka-${id}`, await freePort());
    listeners.push(`CLIENT${at}://${LOOPBACK}:${proxy.targetPort}`);
    advertised.push(`CLIENT${at}://${proxy.address}`);
  }
  return `node.id=${id}
process.roles=broker,controller
listeners=${listeners.join()}
advertised.listeners=${advertised.join()}
listener.security.protocol.map=${listeners.map((listener) => listener.replace(/:.*/, ':PLAINTEXT')).join()}
inter.broker.listener.name=DIRECT
controller.listener.names=CONTROLLER
controller.quorum.voters=${controllers.map((each, at) => `${at + 1}@${LOOPBACK}:${each}`).join()}
log.dirs=data
auto.create.topics.enable=false
log.cleaner.enable=false
num.network.threads=1
num.io.threads=2
broker.session.timeout.ms=${options.sessionMs}
broker.heartbeat.interval.ms=500
`;
}

async function administer<Result>(brokers: string[], work: (admin: Admin) => Promise<Result>): Promise<Result> {
  const admin = new kafkajs.Kafka({ brokers, retry: { retries: 0 }, logLevel: kafkajs.logLevel.NOTHING }).admin();
  try {
    await admin.connect();
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

/** Three small brokers, each also a controller. */
export class Brokers {
  private constructor(
    readonly processes: readonly Process[],
    /** Addresses that no fault cuts. */
    readonly direct: string[],
  ) {}

  static async prepare(options: Options): Promise<Brokers> {
    const { java, classpath } = await findKafka();
    const controllers = await Promise.all(IDS.map(() => freePort()));
    const [processes, direct]: [Process[], string[]] = [[], []];
    for (const id of IDS) {
      const [name, port] = [`kafka-${id}`, await freePort()];
      const cwd = join(options.directory, name);
      await mkdir(cwd);
      await writeFile(join(cwd, 'server.properties'), await settingsOf(id, port, controllers, options));
      const args = ['-cp', classpath, ...JVM_FLAGS, 'kafka.Kafka', 'server.properties'];
      const logFile = join(options.directory, 'logs', `${name}.log`);
      const isReady = (): Promise<boolean> => acceptsConnections(port);
      processes.push(new Process({ name, command: java, args, cwd, logFile, stopSignal: 'SIGTERM', isReady }));
      direct.push(`${LOOPBACK}:${port}`);
    }
    return new Brokers(processes, direct);
  }

  /** Starts a new cluster, whatever the brokers held. */
  async startEmpty(): Promise<void> {
    const clusterId = `--cluster-id=${randomBytes(16).toString('base64url')}`;
    const format = ['kafka.tools.StorageTool', 'format', clusterId, '--config', 'server.properties'];
    await Promise.all(this.processes.map((broker) => broker.kill()));
    await Promise.all(
      this.processes.map(async (broker) => {
        const { command, args, cwd = '' } = broker.launch;
        await rm(join(cwd, 'data'), { recursive: true, force: true });
        await runProgram({ command, args: [...args.slice(0, -2), ...format], cwd });
        await broker.start();
      }),
    );
  }

  /** Ask only while every broker runs. */
  async partitionsOf(topics: string[]): Promise<PartitionView[]> {
    const found = await administer(this.direct, (admin) => admin.fetchTopicMetadata({ topics }));
    return found.topics
      .flatMap(({ partitions }) => partitions)
      .map(({ leader, isr }) => ({ leader: this.processes[leader - 1], inSync: isr.length }));
  }

  async untilAllKnown(): Promise<void> {
    for (const broker of this.direct) {
      const known = (): Promise<{ brokers: unknown[] }> => administer([broker], (admin) => admin.describeCluster());
      await until(async () => (await known()).brokers.length === IDS.length, { what: 'the brokers to meet' });
    }
  }
}
