import { existsSync, readdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { cacheDirectory, findOnPath, isExecutable, runProgram } from './programs.js';
import { createWhole } from './staging.js';

const KAFKA_VERSION = '4.3.2';
const MIN_JAVA_VERSION = 17;
const GET_JAVA = `Install Java ${MIN_JAVA_VERSION} or later (Debian: apt install default-jre-headless), or set JAVA_HOME.`;

const dependency = (group: string, artifact: string, version: string): string =>
  `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;

const POM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>drover</groupId>
  <artifactId>kafka-broker</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    ${dependency('org.apache.kafka', 'kafka_2.13', KAFKA_VERSION)}
    ${dependency('org.apache.kafka', 'kafka-tools', KAFKA_VERSION)}
    ${dependency('org.slf4j', 'slf4j-simple', '1.7.36')}
  </dependencies>
</project>
`;

export interface KafkaPrograms {
  readonly java: string;
  readonly classpath: string;
}

interface FindOptions {
  readonly signal?: AbortSignal;
  readonly say?: (line: string) => void;
}

async function findJava(signal?: AbortSignal): Promise<string> {
  const home = process.env.JAVA_HOME;
  const java = [home && resolve(home, 'bin', 'java'), findOnPath('java')].find((file) => file && isExecutable(file));
  if (!java) throw new Error(`Kafka needs Java, which was not found. ${GET_JAVA}`);
  const version = Number(/version "(\d+)/.exec(await runProgram({ command: java, args: ['-version'] }, signal))?.[1]);
  if (version < MIN_JAVA_VERSION) throw new Error(`${java} is too old for Kafka. ${GET_JAVA}`);
  return java;
}

function jarsOfHome(home: string): string {
  const jars = resolve(home, 'libs');
  if (existsSync(jars) && readdirSync(jars).some((name) => /^kafka_.*\.jar$/.test(name))) return jars;
  throw new Error(`KAFKA_HOME is ${home}, but ${jars} holds no Kafka. Point it at an unpacked release, or unset it.`);
}

async function fetchJars({ signal, say }: FindOptions): Promise<string> {
  const jars = join(cacheDirectory(), `kafka-${KAFKA_VERSION}`);
  await createWhole(jars, async (staged, scratch) => {
    const maven = findOnPath('mvn');
    if (!maven) {
      throw new Error(
        'Kafka was not found. Install Maven (Debian: apt install maven), with which Drover fetches it, ' +
          'or unpack a release from https://kafka.apache.org/downloads and set KAFKA_HOME to it.',
      );
    }
    say?.(`Fetching Kafka ${KAFKA_VERSION} with Maven into ${jars} (once, about 55 MB)`);
    await writeFile(join(scratch, 'pom.xml'), POM);
    const args = ['--batch-mode', '--quiet', 'dependency:copy-dependencies', `-DoutputDirectory=${staged}`];
    await runProgram({ command: maven, args, cwd: scratch }, signal).catch((error: Error) => {
      throw new Error(`Could not fetch Kafka. Set KAFKA_HOME to an unpacked release instead. ${error.message}`);
    });
  });
  return jars;
}

/** Finds Java and Kafka: the release in `KAFKA_HOME`, or else jars that Maven fetches into the cache once. */
export async function findKafka(options: FindOptions = {}): Promise<KafkaPrograms> {
  const java = await findJava(options.signal);
  const home = process.env.KAFKA_HOME;
  return { java, classpath: join(home ? jarsOfHome(home) : await fetchJars(options), '*') };
}
