import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { Agent, type AgentOptions } from './agent.js';
import { ApiClient } from './api-client.js';
import { ComposeRunner } from './compose-runner.js';
import { DevRunner } from './dev-runner.js';
import { type NomadOptions, type NomadResult, runNomad } from './nomad.js';
import type { ClusterOptions, Runner, ServiceName } from './runner.js';
import { until } from './until.js';

export { freePort, until };
export type { Agent, ServiceName };
export type { AllocStub, NodeStub, ServiceCopy } from './api-client.js';

export type Stack = 'embedded' | 'kafka' | 'compose';

const composeProject = process.env.DROVER_TEST_COMPOSE_PROJECT;
const lacksServers = /kafka|postgres/.test(process.env.DROVER_TEST_WITHOUT ?? '');

/** The stacks that `drover dev` can run on this machine. */
export const devStacks: ('embedded' | 'kafka')[] = lacksServers ? ['embedded'] : ['embedded', 'kafka'];

/** For a slow scenario that the other stack would only repeat. `DROVER_TEST_EVERY_STACK=1` runs it on both. */
export function preferably(stack: 'embedded' | 'kafka'): typeof devStacks {
  return process.env.DROVER_TEST_EVERY_STACK || !devStacks.includes(stack) ? devStacks : [stack];
}

/** The same for one scenario among others. Compose, which runs alone, repeats nothing. */
export function isChosen(stack: Stack, preferred: 'embedded' | 'kafka'): boolean {
  return stack === 'compose' || preferably(preferred).includes(stack);
}

/** The stacks to run end-to-end tests on, for `describe.each`. */
export const stacks: Stack[] = composeProject ? ['compose'] : devStacks;

/** A running cluster of real processes. */
export class Cluster extends ApiClient {
  readonly until = until;
  private readonly agents: Agent[] = [];

  constructor(
    readonly stack: Stack,
    /** A temporary directory for the test's own files. Compose's containers cannot see it. */
    readonly directory: string,
    readonly runner: Runner,
  ) {
    super(runner.url);
  }

  /** Runs the stock CLI against this cluster. */
  nomad(...args: string[]): Promise<NomadResult> {
    return runNomad(this.url, args);
  }

  /** The same, with standard input, variables or a working directory. */
  nomadWith(options: NomadOptions, ...args: string[]): Promise<NomadResult> {
    return runNomad(this.url, args, options);
  }

  /** `nomad job run` on a job file's text. */
  runJob(hcl: string, ...flags: string[]): Promise<NomadResult> {
    return this.nomadWith({ input: hcl }, 'job', 'run', ...flags, '-');
  }

  /** Starts one more agent on this machine, on any stack, and waits until its node is ready. */
  async addAgent(options: AgentOptions = {}): Promise<Agent> {
    const name = options.name ?? `node-${this.runner.nodes + this.agents.length + 1}`;
    const agent = new Agent(this, name, join(this.directory, `agent-${this.agents.length}`), options);
    this.agents.push(agent);
    await agent.start();
    return agent;
  }

  /**
   * `kill -9` of one service, which is then started again; resolves once reads are answered, and that service may
   * still be starting. The embedded services share dev's process, so there this is `crashAndRestart`.
   */
  async killService(name: ServiceName): Promise<void> {
    await this.runner.killService(name);
    await this.untilAnswering();
  }

  /** `kill -9` of dev's whole process group (compose: of all but the agents), and the same start again. */
  async crashAndRestart(): Promise<void> {
    await this.runner.crashAndRestart();
    await this.untilAnswering();
  }

  /** The first half of `crashAndRestart`: an outage that lasts until `resume`. Tasks run on. */
  halt(): Promise<void> {
    return this.runner.halt();
  }

  /** Starts the cluster again, on the same port and data. */
  async resume(): Promise<void> {
    await this.runner.start();
    await this.untilAnswering();
  }

  /** The end of every service's log, to explain a failure. */
  logs(): Promise<string> {
    return this.runner.logs();
  }

  /** Ends every process and task, and deletes the data. */
  async stop(): Promise<void> {
    const stops = [this.runner.stop(), ...this.agents.map((agent) => agent.powerOff())];
    await Promise.allSettled(stops);
    await Promise.all(stops);
    await rm(this.directory, { recursive: true, force: true, maxRetries: 10 });
  }

  private async untilAnswering(): Promise<void> {
    await until(() => this.get('/v1/status/leader').then(() => this.nodes()), { what: 'the API to answer' });
  }
}

async function runnerFor(
  stack: Stack,
  directory: string,
  nodes: number,
  { flags = [], port, env }: ClusterOptions,
): Promise<Runner> {
  if (stack !== 'compose')
    return new DevRunner(stack, join(directory, 'dev'), port ?? (await freePort()), nodes, flags, env);
  if (!composeProject) throw new Error('The compose stack runs under `npm run test:compose`.');
  if (port ?? env) throw new Error('The compose stack has its own port and variables.');
  return new ComposeRunner(composeProject, nodes, flags);
}

/** Starts a new cluster and waits until its nodes are ready. On compose, nodes past its two run on this machine. */
export async function startCluster(stack: Stack, options: ClusterOptions = {}): Promise<Cluster> {
  const { nodes = 3 } = options;
  const directory = await mkdtemp(join(tmpdir(), 'drover-cluster-'));
  const cluster = new Cluster(stack, directory, await runnerFor(stack, directory, nodes, options));
  try {
    await cluster.runner.start();
    for (let count = cluster.runner.nodes; count < nodes; count++) await cluster.addAgent();
    const allReady = async (): Promise<boolean> =>
      (await cluster.nodes()).filter(({ Status }) => Status === 'ready').length >= nodes;
    await until(allReady, { what: `${nodes} nodes to be ready` });
    return cluster;
  } catch (error) {
    const logs = await cluster.logs().catch(String);
    await cluster.stop();
    throw new Error(`The ${stack} cluster did not start: ${String(error)}\n${logs}`, { cause: error });
  }
}
