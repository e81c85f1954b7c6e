import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { startAgent, stopAllTasks, type AgentOptions, type RunningAgent } from '#apps/agent';
import { isLive, JOB_VERSION, type Allocation, type Node } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { job, shell } from '../../../apps/agent/src/testing/jobs.js';
import { logger } from '../../api/testing/region.js';
import { until } from '../../support/until.js';

/** Real agents in this process, and jobs for them. */
export class Agents {
  private readonly running = new Map<string, RunningAgent>();

  constructor(
    private readonly log: RegionLog,
    private readonly root: string,
  ) {}

  async start(name: string, addresses: string[], fields: Partial<AgentOptions> = {}): Promise<Node> {
    const node = { name, datacenter: 'dc1', nodePool: 'default', cpuMhz: 1e5, memoryMiB: 1e5, diskMiB: 1e5 };
    const options = { addresses, dataDir: join(this.root, name), ...node, rawExec: true, version: '0', logger };
    this.running.set(name, await startAgent({ ...options, ...fields }));
    return until(() => this.node(name)?.status === 'ready' && this.node(name));
  }

  /** Its tasks run on. */
  async stop(name: string): Promise<void> {
    await this.running.get(name)?.stop();
  }

  async powerOff(): Promise<void> {
    for (const name of this.running.keys()) await this.stop(name).then(() => stopAllTasks(join(this.root, name)));
  }

  node(name: string) {
    return this.log.state.nodes.all().find((node) => node.name === name);
  }

  /** A service whose one task, `t`, runs a shell script. Returns its ID. */
  async register(script: string, group = {}): Promise<string> {
    const spec = job('service', [shell(script)], group, { ID: randomUUID() });
    const options = { submission: null, enforceIndex: null, preserveCounts: false, preserveResources: false };
    await this.log.send({ type: 'RegisterJob', job: { v: JOB_VERSION, spec }, ...options }, 'test');
    return spec.ID;
  }

  copies(jobId: string): readonly Allocation[] {
    return this.log.state.allocationsByJob.get(`default/${jobId}`);
  }

  untilRunning(jobId: string): Promise<Allocation> {
    return until(() => this.copies(jobId).find((alloc) => alloc.status === 'running' && isLive(alloc)));
  }

  async run(script: string, group = {}): Promise<Allocation> {
    return this.untilRunning(await this.register(script, group));
  }

  pathOf(alloc: Allocation, path: string): string {
    return join(this.root, alloc.nodeName, 'alloc', alloc.id, path);
  }
}
