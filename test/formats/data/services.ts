import { join } from 'node:path';
import { pino } from 'pino';
import { startAgent, stopAllTasks, type RunningAgent } from '#apps/agent';
import { startApi } from '#apps/api';
import { startReconciler } from '#apps/reconciler';
import { openRegionLog, type RegionLog, type Topics } from '#libs/log';
import type { DatabaseLocation } from '#libs/projections';
import { ApiClient } from '../../support/api-client.js';
import { until } from '../../support/until.js';

export const logger = pino({ level: process.env.DROVER_TEST_LOG ?? 'silent' });
/** A frozen directory is opened years after it was written, and nothing in it may expire for that. */
const NEVER_MS = 100 * 365 * 24 * 3_600_000;

export interface ServicesOptions {
  readonly topics: Topics;
  readonly database: DatabaseLocation;
  readonly port?: number;
  /** Stands between the API and the log. */
  readonly intercept?: (log: RegionLog) => RegionLog;
}

/** The real writer and API in this process. */
export class Services extends ApiClient {
  private constructor(
    readonly port: number,
    readonly log: RegionLog,
    private readonly parts: { stop(): Promise<void> }[],
  ) {
    super(`http://127.0.0.1:${port}`);
  }

  static async start({ topics, database, port = 0, intercept }: ServicesOptions): Promise<Services> {
    const log = await openRegionLog(topics, { region: 'global', logger });
    const timing = { nodeTimeoutMs: NEVER_MS, collectAfterMs: NEVER_MS };
    const writer = await startReconciler({ log, instance: 'writer', ...timing, logger });
    const listening = { host: '127.0.0.1', port, version: '0.0.0' };
    const api = await startApi({ log: intercept?.(log) ?? log, database, ...listening, logger });
    const services = new Services(api.port, log, [api, writer, { stop: () => log.close() }]);
    await until(() => services.get('/v1/status/leader').then(() => services.get('/v1/namespace/default')));
    return services;
  }

  async stop(): Promise<void> {
    for (const part of this.parts.splice(0)) await part.stop();
  }
}

/** The real agent in this process, on the store of `node-1` in a data directory. */
export class LocalAgent {
  readonly dataDir: string;
  private running: RunningAgent | undefined;

  constructor(directory: string) {
    this.dataDir = join(directory, 'nodes', 'node-1');
  }

  async start({ url }: Services): Promise<RunningAgent> {
    const identity = { name: 'node-1', nodePool: 'default', datacenter: 'dc1', version: '0.0.0' };
    const size = { cpuMhz: 4000, memoryMiB: 4096, diskMiB: 10_240 };
    const options = { addresses: [url], dataDir: this.dataDir, rawExec: true, ...identity, ...size, logger };
    return (this.running = await startAgent(options));
  }

  /** Its tasks run on. */
  async stop(): Promise<void> {
    await this.running?.stop();
  }

  async powerOff(): Promise<void> {
    await this.stop();
    await stopAllTasks(this.dataDir);
  }
}

export function shellJob(ID: string, script: string, job: object = {}): { Job: object } {
  const task = { Name: 'main', Driver: 'raw_exec', Config: { command: '/bin/sh', args: ['-c', script] } };
  const group = { Name: 'main', Tasks: [{ ...task, Resources: { CPU: 10, MemoryMB: 32 } }] };
  const rollout = 'Type' in job ? {} : { Update: { MinHealthyTime: 1_000_000 } };
  return { Job: { ID, TaskGroups: [{ ...group, ...rollout }], ...job } };
}
