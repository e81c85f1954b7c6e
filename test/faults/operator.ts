import { setTimeout as sleep } from 'node:timers/promises';
import type { AllocStub } from '../support/api-client.js';
import { until } from '../support/until.js';
import { jobOf, type JobTraits } from './jobs.js';
import { AGENTS, type Rig } from './rig.js';

const POLL_MS = 500;
const NS_PER_S = 1e9;

type Traits = Omit<JobTraits, 'config'>;

const DEPLOYED: readonly Traits[] = [
  { id: 'rolling', count: 4, maxParallel: 2 },
  { id: 'surging', count: 2, surge: true },
];
/** Only a drain may move the first, and nothing may touch the second. */
const STEADY: readonly Traits[] = [
  { id: 'steady', count: 3 },
  { id: 'everywhere', count: 1, system: true },
];
const COPIES = [...DEPLOYED, ...STEADY].reduce(
  (sum, { count, system }) => sum + count * (system ? AGENTS.length : 1),
  0,
);

/** Deploys and drains, one after another and at once, and bears any outage. */
export class Operator {
  deployments = 0;
  drains = 0;
  private release = 0;
  private running = false;
  private loops: Promise<void>[] = [];

  constructor(private readonly rig: Rig) {}

  async runJobs(): Promise<void> {
    for (const traits of [...DEPLOYED, ...STEADY]) await this.submit(traits);
    await this.untilAtRest();
  }

  start(): void {
    this.running = true;
    const deploying = DEPLOYED.map((traits) => this.repeat(() => this.deploy(traits.id)));
    this.loops = [...deploying, this.repeat(() => this.drain(AGENTS[this.drains % AGENTS.length] ?? ''))];
    for (const loop of this.loops) loop.catch(() => undefined); // `stop` reports it.
  }

  /** Throws if a deployment or a drain failed, or never ended. */
  async stop(): Promise<void> {
    this.running = false;
    await Promise.all(this.loops);
    await this.untilAtRest();
  }

  async deploy(id: string): Promise<void> {
    const traits = DEPLOYED.find((each) => each.id === id);
    if (!traits) throw new Error(`${id} is not a job to deploy.`);
    await this.submit({ ...traits, release: ++this.release });
    const status = await this.persist(`the deployment of ${id} to end`, async () => {
      const { Status } = await this.rig.client.json<{ Status: string }>('GET', `job/${id}/deployment`);
      return Status !== 'running' && Status;
    });
    if (status !== 'successful') throw new Error(`A deployment of ${id} is ${status}.`);
    this.deployments++;
  }

  async drain(name: string): Promise<void> {
    const { client } = this.rig;
    const node = async (): Promise<{ ID: string; Drain: boolean } | undefined> =>
      (await client.nodes()).find(({ Name }) => Name === name);
    const { ID } = await this.persist(`the id of ${name}`, node);
    const drain = { DrainSpec: { Deadline: 3600 * NS_PER_S, IgnoreSystemJobs: true } };
    await this.persist(`the drain of ${name} to begin`, () => client.json('PUT', `node/${ID}/drain`, drain));
    await this.persist(`the drain of ${name} to end`, async () => (await node())?.Drain === false);
    await this.persist(`${name} to be eligible`, () => client.json('PUT', `node/${ID}/drain`, { MarkEligible: true }));
    this.drains++;
  }

  /** Every wanted copy runs, as a real process, and no other does. */
  private async untilAtRest(): Promise<void> {
    await this.persist('every copy to run', async () => {
      const allocations = await this.rig.client.json<AllocStub[]>('GET', 'allocations?task_states=false');
      const running = new Set(allocations.filter(({ ClientStatus }) => ClientStatus === 'running').map(({ ID }) => ID));
      const { living } = this.rig.tasks;
      return running.size === COPIES && living.length === COPIES && living.every(({ allocId }) => running.has(allocId));
    });
  }

  private async submit(traits: Traits): Promise<void> {
    const Job = jobOf({ ...traits, config: this.rig.tasks.config });
    await this.persist(`${traits.id} to be taken`, () => this.rig.client.json('PUT', 'jobs', { Job }));
  }

  private async repeat(step: () => Promise<void>): Promise<void> {
    do await step().then(() => sleep(POLL_MS));
    while (this.running);
  }

  private persist<Value>(what: string, attempt: () => Promise<Value | false | undefined>): Promise<Value> {
    return until(attempt, { what, pollMs: POLL_MS });
  }
}
