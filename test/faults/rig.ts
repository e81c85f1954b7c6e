import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { freePort, LOOPBACK } from '../../apps/cli/src/dev/ports.js';
import { findPostgres } from '../../apps/cli/src/dev/postgres-programs.js';
import { preparePostgres } from '../../apps/cli/src/dev/postgres.js';
import type { Program } from '../../apps/cli/src/dev/programs.js';
import { DEV_CHILD_VARIABLE } from '../../apps/cli/src/service/lifetime.js';
import { until } from '../support/until.js';
import { Brokers } from './brokers.js';
import { Client } from './client.js';
import { Process } from './process.js';
import { Network } from './proxy.js';
import { Tasks } from './tasks.js';
import { Transcript } from './transcript.js';

export const REGION = 'global';
export const SERVICES = ['api', 'reconciler', 'drainer', 'provisioner'].flatMap((name) => [`${name}-1`, `${name}-2`]);
export const AGENTS = ['agent-1', 'agent-2', 'agent-3'];
/** Often enough for restarts to load snapshots, and for faults to fall on their writing. */
const SNAPSHOT_EVERY_COMMITS = 500;

/** Jest runs this file from the sources, and `npm run test:faults` from `dist`. */
const CHECKOUT = ['../..', '../../..']
  .map((up) => fileURLToPath(new URL(up, import.meta.url)))
  .find((folder) => existsSync(join(folder, 'bin/drover.js')));

/** The built `drover`, free of the user's settings and of this machine's Docker. */
export function drover(args: readonly string[]): Program {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(DROVER|NOMAD)_/.test(name));
  const env = { ...Object.fromEntries(inherited), DOCKER_HOST: 'unix:///dev/null/no-docker-in-tests' };
  return { command: process.execPath, args: [join(CHECKOUT ?? '', 'bin/drover.js'), ...args], env };
}

export interface Patience {
  readonly brokerSessionMs: number;
  /** Drover's default, unless given. */
  readonly nodeTimeout?: string;
}

/** Three brokers, Postgres, two of each service and three agents, with a proxy on every link that Drover makes. */
export class Rig {
  readonly directory = mkdtempSync(join(tmpdir(), 'drover-faults-'));
  readonly network = new Network();
  readonly tasks = new Tasks(this.directory);
  readonly processes: Process[] = [];
  brokers!: Brokers;
  client!: Client;
  transcript: Transcript | undefined;
  databaseUrl = '';
  private ending: Promise<void> | undefined;

  async start({ brokerSessionMs: sessionMs, nodeTimeout }: Patience): Promise<void> {
    const { directory, network } = this;
    this.brokers = await Brokers.prepare({ directory, network, clients: SERVICES, sessionMs });
    this.keep(...this.brokers.processes);
    await Promise.all([this.brokers.startEmpty(), this.startPostgres()]);
    // Topics get as many replicas as there are brokers when they are made.
    await this.brokers.untilAllKnown();

    const ports = [await freePort(), await freePort()];
    this.client = new Client(ports.map((port) => `http://${LOOPBACK}:${port}`));
    const writerFlags = [
      `--snapshot-every=${SNAPSHOT_EVERY_COMMITS}`,
      ...(nodeTimeout ? [`--node-timeout=${nodeTimeout}`] : []),
    ];
    for (const name of SERVICES) {
      const [command = '', number] = name.split('-');
      const args = [
        command,
        `--kafka-brokers=${network
          .between(name, 'kafka')
          .map(({ address }) => address)
          .join()}`,
      ];
      if (command === 'reconciler') args.push(`--instance=${name}`, ...writerFlags);
      if (command === 'api') args.push(`--port=${ports[Number(number) - 1]}`, await this.databaseFlagOf(name));
      this.keep(this.droverProcess(name, args));
    }
    for (const [at, name] of AGENTS.entries()) {
      const proxies = await Promise.all(ports.map((port, api) => network.connect(name, `api-${api + 1}`, port)));
      const addresses = (at % 2 ? proxies.reverse() : proxies).map(({ address }) => `--address=http://${address}`);
      const identity = [`--name=${name}`, `--data-dir=${join(directory, name)}`, '--cpu=8000', '--memory=8192'];
      this.keep(this.droverProcess(name, ['agent', ...addresses, ...identity, '--disk=51200']));
    }
    this.transcript = await Transcript.open(this.brokers.direct, REGION);
    await Promise.all([...SERVICES, ...AGENTS].map((name) => this.named(name).start()));
    await this.untilReady();
  }

  named(name: string): Process {
    const found = this.processes.find((each) => each.name === name);
    if (!found) throw new Error(`There is no process named ${name}.`);
    return found;
  }

  get writer(): Process {
    return this.named(this.transcript?.writer ?? '');
  }

  async untilReady(): Promise<void> {
    for (const at of [0, 1]) {
      const isUp = async (): Promise<boolean> => (await this.client.askOnly(at, 'GET', 'status/leader')).status === 200;
      await until(isUp, { what: `api-${at + 1} to be ready` });
    }
    const isReady = async (): Promise<boolean> =>
      (await this.client.nodes()).filter(({ Status }) => Status === 'ready').length === AGENTS.length;
    await until(isReady, { what: 'every node to be ready' });
  }

  /** From now on, also after a restart, that process's wall clock is off by this much. */
  setClock(name: string, offsetMs: number): void {
    this.writeClock(name, offsetMs);
    this.named(name).signal('SIGUSR2');
  }

  /** Ends every process. The directory stays until `remove`. */
  end(): Promise<void> {
    return (this.ending ??= this.endAll());
  }

  remove(): void {
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 10 });
  }

  private async endAll(): Promise<void> {
    await Promise.all([this.transcript?.close(), ...this.processes.map((each) => each.end())]);
    this.tasks.end();
    this.network.close();
  }

  private keep(...processes: Process[]): void {
    if (this.ending) throw new Error('The run has ended.');
    this.processes.push(...processes);
  }

  private async startPostgres(): Promise<void> {
    const place = { directory: join(this.directory, 'postgres'), logFile: this.logFileOf('postgres') };
    const { launch, url } = await preparePostgres(findPostgres(), { ...place, port: await freePort() });
    this.databaseUrl = url;
    this.keep(new Process(launch, true));
    await this.named('postgres').start();
  }

  private async databaseFlagOf(name: string): Promise<string> {
    const url = new URL(this.databaseUrl);
    url.host = (await this.network.connect(name, 'postgres', Number(url.port))).address;
    return `--database-url=${url.href}`;
  }

  private droverProcess(name: string, args: readonly string[]): Process {
    const program = drover(args);
    const shim = pathToFileURL(join(CHECKOUT ?? '', 'test/faults/clock-shim.mjs')).href;
    return new Process({
      name,
      command: program.command,
      args: ['--import', shim, ...program.args],
      env: { ...program.env, [DEV_CHILD_VARIABLE]: '1', CLOCK_OFFSET_FILE: this.writeClock(name, 0) },
      logFile: this.logFileOf(name),
      stopSignal: 'SIGTERM',
    });
  }

  private writeClock(name: string, offsetMs: number): string {
    const file = join(this.directory, `${name}.clock`);
    writeFileSync(`${file}.new`, String(offsetMs));
    renameSync(`${file}.new`, file);
    return file;
  }

  private logFileOf(name: string): string {
    return join(this.directory, 'logs', `${name}.log`);
  }
}
