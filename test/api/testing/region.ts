import { randomUUID } from 'node:crypto';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { startDrainer } from '#apps/drainer';
import { startReconciler } from '#apps/reconciler';
import { hasEnded, isLive, JOB_VERSION, NODE_VERSION, parseJob } from '#libs/domain';
import type { Allocation, AllocationReport, Command, NodeProfile } from '#libs/domain';
import { openFileTopics, openRegionLog, type RegionLog } from '#libs/log';
import { until } from '../../support/until.js';

export const logger = pino({ level: process.env.DROVER_TEST_LOG ?? 'silent' });
export const TEST_TIMEOUT_MS = 180_000;
const HOUR_MS = 3_600_000;

/** A service job as a client sends it. */
export function jobFile(ID: string, { count = 1, group = {}, ...job }: Record<string, unknown> = {}) {
  const task = {
    Name: 'main',
    Driver: 'raw_exec',
    Config: { command: '/bin/true' },
    Resources: { CPU: 10, MemoryMB: 10 },
  };
  return { ID, TaskGroups: [{ Name: 'web', Count: count, Tasks: [task], ...(group as object) }], ...job };
}

/** A real file log, reconciler and drainer. Nodes are played by sending what their agents would. */
export class Region {
  private readonly services: { stop(): Promise<void> }[] = [];

  private constructor(
    readonly directory: string,
    readonly log: RegionLog,
  ) {}

  /** Without a writer. */
  static async open(region = 'global', backup?: string): Promise<Region> {
    const directory = backup ?? (await mkdtemp(join(tmpdir(), 'drover-api-')));
    const topics = await openFileTopics(join(directory, 'log'));
    return new Region(directory, await openRegionLog(topics, { region, logger, snapshotEveryCommits: 10 }));
  }

  static async start(name?: string, authoritativeRegion?: string, backup?: string): Promise<Region> {
    const region = await Region.open(name, backup);
    await region.startServices(authoritativeRegion);
    return region;
  }

  async startServices(authoritativeRegion?: string): Promise<void> {
    const { log } = this;
    this.services.push(
      await startReconciler({ log, instance: 'test', logger, authoritativeRegion, nodeTimeoutMs: HOUR_MS }),
    );
    this.services.push(await startDrainer({ log, logger }));
    await until(() => log.state.position.index > 0);
  }

  async stop(): Promise<void> {
    for (const service of this.services) await service.stop();
    await this.log.close();
    await rm(this.directory, { recursive: true, force: true });
  }

  /** A directory that a later region can start from. */
  async backUp(): Promise<string> {
    const backup = await mkdtemp(join(tmpdir(), 'drover-api-'));
    await cp(join(this.directory, 'log/events'), join(backup, 'log/events'), { recursive: true });
    return backup;
  }

  get index(): number {
    return this.log.state.position.index;
  }

  async send(command: Command): Promise<number> {
    const { index, result } = await this.log.send(command, 'test');
    if (!result.ok) throw new Error(result.message);
    return index;
  }

  async addNode(name: string, profile: Partial<NodeProfile> = {}): Promise<string> {
    const nodeId = randomUUID();
    await this.send({
      type: 'RegisterNode',
      nodeId,
      secretHash: 'hash-of-the-secret',
      reports: [],
      profile: {
        v: NODE_VERSION,
        name,
        datacenter: 'dc1',
        pool: 'default',
        nodeClass: '',
        address: '127.0.0.1',
        hostId: name,
        agentVersion: '1.0.0',
        memberId: null,
        attributes: { 'driver.raw_exec': '1', 'os.name': 'debian' },
        meta: {},
        drivers: ['raw_exec'],
        resources: { cpuMhz: 100_000, memoryMiB: 100_000, diskMiB: 10_000_000 },
        reserved: { cpuMhz: 0, memoryMiB: 0, diskMiB: 0 },
        bridge: false,
        hostVolumes: [],
        dynamicPorts: { min: 20_000, max: 32_000 },
        ...profile,
      },
    });
    return nodeId;
  }

  run(job: object): Promise<number> {
    const parsed = parseJob(job, { region: this.log.region });
    if (!parsed.ok) throw new Error(parsed.errors.join('\n'));
    const options = { submission: null, enforceIndex: null, preserveCounts: false, preserveResources: false };
    return this.send({ type: 'RegisterJob', job: { v: JOB_VERSION, spec: parsed.spec }, ...options });
  }

  purge(jobId: string): Promise<number> {
    return this.send({ type: 'StopJob', namespace: 'default', jobId, purge: true, skipShutdownDelay: false });
  }

  liveCopies(jobId: string): Allocation[] {
    return this.log.state.allocations.all().filter((alloc) => alloc.jobId === jobId && isLive(alloc));
  }

  /** Running and healthy, unless `changes` says otherwise. */
  report(allocId: string, changes: Partial<AllocationReport> = {}): Promise<number> {
    const alloc = this.log.state.allocations.get(allocId)!;
    const report: AllocationReport = {
      allocId,
      seq: alloc.reportSeq + 1,
      status: 'running',
      description: '',
      serving: true,
      health: { round: alloc.healthRound, healthy: true },
      tasks: [],
      services: [...alloc.services],
      ...changes,
    };
    return this.send({ type: 'ReportAllocations', nodes: [{ nodeId: alloc.nodeId, reports: [report] }] });
  }

  /** Starts and stops a job's copies, as its nodes would, until nothing is left to do. */
  async settle(jobId: string): Promise<void> {
    for (;;) {
      // A command that changes nothing, so that the passes which the last report caused have run.
      await this.send({ type: 'ReportAllocations', nodes: [] });
      const next = this.log.state.allocations
        .all()
        .filter((alloc) => alloc.jobId === jobId && !hasEnded(alloc))
        .find((alloc) => alloc.stop || (alloc.waitsFor.length === 0 && !alloc.health));
      if (!next) return;
      await this.report(next.id, next.stop ? { status: 'complete', serving: false } : {});
    }
  }
}

export function service(name: string, changes: object = {}) {
  return { name, task: null, portLabel: 'http', address: '127.0.0.1', port: 8080, tags: [], passing: true, ...changes };
}
