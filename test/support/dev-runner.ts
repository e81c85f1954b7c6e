import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../../apps/cli/src/dev/process-identity.js';
import { type DevState, readDevState } from '../../apps/cli/src/dev/record.js';
import { DroverProcess, runDrover } from './drover-process.js';
import { skipInitdb } from './pglite.js';
import type { Runner, ServiceName } from './runner.js';

const LOG_TAIL_CHARS = 4_000;

/** The real `drover dev`, on one data directory and port through all its restarts. */
export class DevRunner implements Runner {
  readonly url: string;
  readonly args: readonly string[];
  process: DroverProcess | undefined;

  constructor(
    readonly stack: 'embedded' | 'kafka',
    readonly dataDir: string,
    port: number,
    readonly nodes: number,
    flags: readonly string[] = [],
    private readonly env: Readonly<Record<string, string>> = {},
  ) {
    this.url = `http://127.0.0.1:${port}`;
    const stackFlags = stack === 'kafka' ? ['--kafka'] : [];
    this.args = ['dev', `--data-dir=${dataDir}`, `--port=${port}`, `--nodes=${nodes}`, ...stackFlags, ...flags];
  }

  /** What `dev.json` says now. */
  get state(): DevState {
    return readDevState(this.dataDir);
  }

  /** Starts dev without waiting for it. */
  launch(): DroverProcess {
    return (this.process = new DroverProcess(this.args, { env: this.env }));
  }

  async start(): Promise<void> {
    if (this.stack === 'embedded') await skipInitdb({ directory: join(this.dataDir, 'pglite') });
    const dev = this.launch();
    await dev.until('dev to be ready', () => this.state.pid === dev.pid && this.state.ready);
  }

  async killService(name: ServiceName): Promise<void> {
    if (this.stack === 'embedded' && !name.startsWith('node-')) return this.crashAndRestart();
    const victim = this.state.processes[name];
    if (!victim || !isAlive(victim)) throw new Error(`${name} is not running.`);
    process.kill(victim.pid, 'SIGKILL');
    await this.process?.until(`${name} to be started again`, () => {
      const successor = this.state.processes[name];
      return successor && successor.pid !== victim.pid;
    });
  }

  async crashAndRestart(): Promise<void> {
    await this.halt();
    await this.start();
  }

  async halt(): Promise<void> {
    await this.process?.signalGroup('SIGKILL');
  }

  logs(): Promise<string> {
    const directory = join(this.dataDir, 'logs');
    const tail = (name: string): string => readFileSync(join(directory, name), 'utf8').slice(-LOG_TAIL_CHARS);
    const files = existsSync(directory) ? readdirSync(directory) : [];
    return Promise.resolve([this.process?.output, ...files.map((name) => `== ${name}\n${tail(name)}`)].join('\n'));
  }

  async stop(): Promise<void> {
    if (this.process?.running && (await this.process.signal('SIGTERM')) === 0) return;
    const { code, output } = await runDrover(['dev', `--data-dir=${this.dataDir}`, '--stop-leftovers']);
    if (code !== 0) throw new Error(output);
  }
}
