import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Launch } from './child.js';
import type { KafkaPrograms } from './kafka-programs.js';
import { acceptsConnections, LOOPBACK } from './ports.js';
import { runProgram } from './programs.js';
import { createWhole } from './staging.js';

export interface KafkaOptions {
  readonly directory: string;
  readonly port: number;
  readonly controllerPort: number;
  readonly logFile: string;
  readonly signal?: AbortSignal;
}

// A small heap and the quick compiler: a local broker should start fast and share its machine.
const JVM_FLAGS = [
  '-Xmx512m',
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:-UsePerfData',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
];

// `log.dirs` is relative because Kafka would misread a path with a comma or a backslash in it.
function settings({ port, controllerPort }: KafkaOptions, logDirectory: string): string {
  return `node.id=1
process.roles=broker,controller
listeners=PLAINTEXT://${LOOPBACK}:${port},CONTROLLER://${LOOPBACK}:${controllerPort}
advertised.listeners=PLAINTEXT://${LOOPBACK}:${port}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@${LOOPBACK}:${controllerPort}
log.dirs=${logDirectory}
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=8388608
# A killed broker cannot register again until its old session ends.
broker.session.timeout.ms=3000
broker.heartbeat.interval.ms=500
# Otherwise an idle controller syncs an empty record twice a second.
metadata.max.idle.interval.ms=0
# One machine and a few clients: fewer threads keep each other warm.
num.network.threads=1
num.io.threads=3
`;
}

/** Makes a single broker's storage under `directory` if it is new, and says how to run it on loopback. */
export async function prepareKafka(
  { java, classpath }: KafkaPrograms,
  options: KafkaOptions,
): Promise<{ launch: Launch; brokers: string[] }> {
  const { directory, port, logFile, signal } = options;
  const jvm = ['-cp', classpath, ...JVM_FLAGS];
  await createWhole(join(directory, 'data'), async (_staged, scratch) => {
    await writeFile(join(scratch, 'server.properties'), settings(options, 'staged'));
    const clusterId = `--cluster-id=${randomBytes(16).toString('base64url')}`;
    const args = [...jvm, 'kafka.tools.StorageTool', 'format', clusterId, '--config', 'server.properties'];
    await runProgram({ command: java, args, cwd: scratch }, signal);
  });
  await writeFile(join(directory, 'server.properties'), settings(options, 'data'));
  const launch: Launch = {
    name: 'kafka',
    // Ctrl-C reaches the whole process group, and the broker has to outlast the services that are stopping.
    command: '/bin/sh',
    args: ['-c', 'trap "" INT; exec "$@"', 'sh', java, ...jvm, 'kafka.Kafka', join(directory, 'server.properties')],
    cwd: directory,
    logFile,
    stopSignal: 'SIGTERM',
    // A broker opens its port only once the controller has let it in.
    isReady: () => acceptsConnections(port),
  };
  return { launch, brokers: [`${LOOPBACK}:${port}`] };
}
