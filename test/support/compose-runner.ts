import { runProgram } from '../../apps/cli/src/dev/programs.js';
import { checkout } from './drover-process.js';
import type { Runner, ServiceName } from './runner.js';

const CONTROL_PLANE = ['kafka', 'postgres', 'api', 'reconciler', 'drainer', 'provisioner'];
const AGENTS = ['node-1', 'node-2'];
const VARIABLES = new Map([
  ['--node-timeout', 'DROVER_NODE_TIMEOUT'],
  ['--collect-after', 'DROVER_COLLECT_AFTER'],
  ['--snapshot-every', 'DROVER_SNAPSHOT_EVERY'],
]);

function variablesFor(flags: readonly string[]): Record<string, string> {
  const words = flags.flatMap((flag) => flag.split('='));
  const variables: Record<string, string> = {};
  while (words.length > 0) {
    const [flag = '', value = ''] = words.splice(0, 2);
    const variable = VARIABLES.get(flag);
    if (!variable) throw new Error(`The compose stack does not take ${flag}.`);
    variables[variable] = value;
  }
  return variables;
}

/**
 * The project that `npm run test:compose` brought up. `stop` deletes its containers and volumes and `start` brings
 * it up if need be, so each cluster is new, as on the other stacks. Only one can exist at a time.
 */
export class ComposeRunner implements Runner {
  readonly url = `http://127.0.0.1:${process.env.DROVER_PORT}`;
  readonly nodes: number;
  private readonly variables: Record<string, string>;

  constructor(
    private readonly project: string,
    nodes: number,
    flags: readonly string[],
  ) {
    this.nodes = Math.min(nodes, AGENTS.length);
    this.variables = variablesFor(flags);
  }

  async start(): Promise<void> {
    if (this.nodes < AGENTS.length) await this.stop(); // Both agents may have registered already.
    await this.compose('up', '--wait', '--no-build', ...CONTROL_PLANE, ...AGENTS.slice(0, this.nodes));
  }

  /** An agent's tasks share its container, and end with it. */
  killService(name: ServiceName): Promise<void> {
    return this.killAndStart([name]);
  }

  crashAndRestart(): Promise<void> {
    return this.killAndStart(CONTROL_PLANE);
  }

  async halt(): Promise<void> {
    await this.compose('kill', ...CONTROL_PLANE);
  }

  logs(): Promise<string> {
    return this.compose('logs', '--tail', '5');
  }

  async stop(): Promise<void> {
    await this.compose('down', '--volumes', '--timeout', '0');
  }

  private async killAndStart(services: readonly string[]): Promise<void> {
    await this.compose('kill', ...services);
    await this.compose('up', '--wait', '--no-build', '--no-recreate', ...services);
  }

  private compose(...args: string[]): Promise<string> {
    const env = { ...process.env, ...this.variables };
    return runProgram({
      command: 'docker',
      args: ['compose', '--project-name', this.project, ...args],
      cwd: checkout,
      env,
    });
  }
}
