import { afterAll, beforeAll } from '@jest/globals';
import {
  type AllocStub,
  type Cluster,
  type ServiceCopy,
  type Stack,
  startCluster,
  until,
} from '../../support/cluster.js';
import type { NomadResult } from '../../support/nomad.js';
import type { ClusterOptions } from '../../support/runner.js';
import { ask } from './copies.js';

export interface Deployment {
  readonly ID: string;
  readonly JobVersion: number;
  readonly Status: string;
  readonly TaskGroups: Record<string, { Promoted: boolean; HealthyAllocs: number; UnhealthyAllocs: number }>;
}

export interface DrainProgress {
  readonly Status: string;
  readonly Remaining: { AllocID: string; JobID: string; Reason: string }[];
}

export const isLive = ({ DesiredStatus, ClientStatus }: AllocStub): boolean =>
  DesiredStatus === 'run' && ['pending', 'running'].includes(ClientStatus);

export const hasEnded = ({ ClientStatus }: AllocStub): boolean => !['pending', 'running'].includes(ClientStatus);

export const idsOf = (allocs: readonly AllocStub[]): string[] => allocs.map(({ ID }) => ID).sort();

export const nodesOf = (allocs: readonly AllocStub[]): string[] => allocs.map(({ NodeName }) => NodeName).sort();

/** An id as the CLI shows it, and as people type it back. */
export const short = (id: string): string => id.slice(0, 8);

function succeeded({ code, stdout, output }: NomadResult, command: string): string {
  if (code !== 0) throw new Error(`nomad ${command} exited with ${code}:\n${output}`);
  return stdout;
}

/** Someone at a terminal: the steps and waits that the scenarios share. */
export class Operator {
  cluster!: Cluster;

  /** What a command printed. It throws unless the command succeeds. */
  async nomad(...args: string[]): Promise<string> {
    return succeeded(await this.cluster.nomad(...args), args.join(' '));
  }

  /** `nomad job run`, which must succeed. */
  async run(hcl: string, ...flags: string[]): Promise<string> {
    return succeeded(await this.cluster.runJob(hcl, ...flags), 'job run');
  }

  plan(hcl: string): Promise<NomadResult> {
    return this.cluster.nomadWith({ input: hcl }, 'job', 'plan', '-');
  }

  async nodeId(name: string): Promise<string> {
    const node = (await this.cluster.nodes()).find(({ Name }) => Name === name);
    if (!node) throw new Error(`There is no node ${name}.`);
    return node.ID;
  }

  /** Runs `place` while one node is ineligible, so that the work lands on the others. */
  async avoiding(nodeId: string, place: () => Promise<unknown>): Promise<void> {
    await this.nomad('node', 'eligibility', '-disable', nodeId);
    await place();
    await this.nomad('node', 'eligibility', '-enable', nodeId);
  }

  async live(jobId: string): Promise<AllocStub[]> {
    return (await this.cluster.allocations(jobId)).filter(isLive);
  }

  /** Waits until the job's allocations meet a condition, and shows them if they never do. */
  untilAllocations(jobId: string, condition: (allocs: AllocStub[]) => unknown): Promise<AllocStub[]> {
    const check = async (): Promise<AllocStub[]> => {
      const allocs = await this.cluster.allocations(jobId);
      if (condition(allocs)) return allocs;
      const lines = allocs.map((a) => `${a.Name} v${a.JobVersion} ${a.NodeName} ${a.DesiredStatus}/${a.ClientStatus}`);
      throw new Error(`They are:\n${lines.join('\n')}`);
    };
    return until(check, { what: `the allocations of ${jobId} to meet ${condition.toString()}` });
  }

  /** Waits until exactly `count` allocations run and every other has ended, and returns those that run. */
  async untilRunning(jobId: string, count: number): Promise<AllocStub[]> {
    const runs = (alloc: AllocStub): boolean => isLive(alloc) && alloc.ClientStatus === 'running';
    const all = await this.untilAllocations(
      jobId,
      (allocs) => allocs.filter(runs).length === count && allocs.every((alloc) => runs(alloc) || hasEnded(alloc)),
    );
    return all.filter(runs);
  }

  deployment(jobId: string): Promise<Deployment> {
    return this.cluster.get(`/v1/job/${jobId}/deployment`);
  }

  /** Waits until the job's newest deployment meets a condition. */
  untilDeployment(jobId: string, condition: (deployment: Deployment) => unknown): Promise<Deployment> {
    const check = async (): Promise<Deployment> => {
      const deployment = await this.deployment(jobId);
      if (condition(deployment)) return deployment;
      throw new Error(`It is ${JSON.stringify(deployment)}`);
    };
    return until(check, { what: `the deployment of ${jobId} to meet ${condition.toString()}` });
  }

  untilDeployed(jobId: string, version: number): Promise<Deployment> {
    return this.untilDeployment(jobId, ({ JobVersion, Status }) => JobVersion === version && Status === 'successful');
  }

  drainProgress(nodeId: string): Promise<DrainProgress> {
    return this.cluster.get(`/v1/node/${nodeId}/drain`);
  }

  async untilDrained(nodeId: string): Promise<void> {
    const check = async (): Promise<true> => {
      const progress = await this.drainProgress(nodeId);
      if (progress.Status === 'complete') return true;
      throw new Error(`It is ${JSON.stringify(progress)}`);
    };
    await until(check, { what: 'the drain to complete' });
  }

  /** Every registered copy, healthy or not. */
  copies(service: string): Promise<ServiceCopy[]> {
    return this.cluster.get(`/v1/service/${service}?all=true`);
  }

  /** Waits until `count` copies of a held service listen and are not ready. */
  untilHeld(service: string, count: number): Promise<ServiceCopy[]> {
    const check = async (): Promise<ServiceCopy[] | false> => {
      const copies = await this.copies(service);
      const answers = await Promise.all(copies.map((copy) => ask(copy)));
      const held = copies.filter((_, index) => !answers[index]?.ready);
      return held.length === count && held;
    };
    return until(check, { what: `${count} held copies of ${service}` });
  }

  /** The same, and then makes them ready. */
  async release(service: string, count: number): Promise<void> {
    for (const copy of await this.untilHeld(service, count)) await ask(copy, '/ready');
  }

  /** Purges every job, and makes every node eligible again. */
  async reset(): Promise<void> {
    const { cluster } = this;
    for (const { ID, Namespace } of await cluster.get<{ ID: string; Namespace: string }[]>('/v1/jobs?namespace=*')) {
      await cluster.delete(`/v1/job/${ID}?purge=true&no_shutdown_delay=true&namespace=${Namespace}`);
    }
    for (const { ID, Drain } of await cluster.nodes()) {
      if (Drain) await cluster.put(`/v1/node/${ID}/drain`, { DrainSpec: null });
      await cluster.put(`/v1/node/${ID}/eligibility`, { Eligibility: 'eligible' });
    }
    const isEmpty = async (): Promise<boolean> =>
      (await cluster.get<AllocStub[]>('/v1/allocations?namespace=*')).every(hasEnded);
    await until(isEmpty, { what: 'every allocation to end' });
  }
}

/** One cluster for the enclosing `describe`. */
export function operatorOf(stack: Stack, options: ClusterOptions): Operator {
  const operator = new Operator();
  beforeAll(async () => void (operator.cluster = await startCluster(stack, options)));
  afterAll(() => operator.cluster?.stop());
  return operator;
}
