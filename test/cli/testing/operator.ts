import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { freePort } from '../../../apps/cli/src/dev/ports.js';
import { DevRunner } from '../../support/dev-runner.js';
import { DROVER, Run, type Variables } from './shell.js';

/** A line of words without spaces, or the words themselves. */
type Words = string | readonly string[];

const commandOf = (words: Words): string[] => [
  process.execPath,
  DROVER,
  ...(typeof words === 'string' ? words.split(' ') : words),
];

/** Someone with `drover` and a management token, and nothing else. */
export class Operator {
  env: Variables = {};
  directory = '';

  start(words: Words, env: Variables = {}): Run {
    return new Run(commandOf(words), { ...this.env, ...env });
  }

  onTerminal(words: Words, env: Variables = {}, rows?: number): Run {
    return Run.onTerminal(commandOf(words), { ...this.env, ...env }, rows);
  }

  run(words: Words, { input = '', env = {} } = {}) {
    return this.start(words, env).finish(input);
  }

  /** The output of a command that must succeed. */
  async say(words: Words, input = ''): Promise<string> {
    const { code, stdout, stderr } = await this.run(words, { input });
    if (code !== 0) throw new Error(`drover ${String(words)} exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  /** Reads the API itself, to see what a command really did. */
  async get(path: string) {
    const headers = { 'X-Nomad-Token': this.env.NOMAD_TOKEN ?? '' };
    const response = await fetch(`${this.env.NOMAD_ADDR}/v1/${path}`, { headers });
    return response.ok ? JSON.parse(await response.text()) : response.status;
  }

  async running(job: string) {
    const allocs = await this.get(`job/${job}/allocations`);
    return allocs.filter(({ ClientStatus, DesiredStatus }) => ClientStatus === 'running' && DesiredStatus === 'run');
  }

  async file(name: string, text: string): Promise<string> {
    await writeFile(join(this.directory, name), text);
    return join(this.directory, name);
  }
}

/** A real `drover dev` with two nodes and ACLs, for the tests of one file. */
export function operatorOfCluster(): Operator {
  const operator = new Operator();
  let dev: DevRunner;
  beforeAll(async () => {
    operator.directory = await mkdtemp(join(tmpdir(), 'drover-cli-'));
    dev = new DevRunner('embedded', join(operator.directory, 'dev'), await freePort(), 2, [
      '--acl',
      '--node-timeout=2m',
    ]);
    await dev.start();
    operator.env = { NOMAD_ADDR: dev.url };
    operator.env = { ...operator.env, NOMAD_TOKEN: JSON.parse(await operator.say('acl bootstrap -json')).SecretID };
  });
  afterAll(async () => {
    await dev.stop();
    await rm(operator.directory, { recursive: true, force: true, maxRetries: 10 });
  });
  return operator;
}

interface JobOptions {
  readonly type?: string;
  readonly count?: number;
  readonly script?: string;
  readonly memory?: number;
  readonly job?: string;
  readonly group?: string;
  readonly update?: string;
}

export function jobFile(id: string, options: JobOptions = {}): string {
  const { type = 'service', count = 1, script = 'true', memory = 16, job = '', group = '', update = '' } = options;
  const pace = `update {\nmin_healthy_time = "10ms"\n${update}\n}\nmigrate { min_healthy_time = "10ms" }`;
  return `job "${id}" {
    type = "${type}"
    ${job}
    group "g" {
      count = ${count}
      restart { attempts = 0 }
      ${type === 'service' ? pace : ''}
      ${group}
      task "t" {
        driver       = "raw_exec"
        kill_timeout = "100ms"
        config {
          command = "/bin/sh"
          args    = ["-c", ${JSON.stringify(type === 'service' ? `${script}; exec sleep 600` : script)}]
        }
        resources { memory = ${memory} }
      }
    }
  }`;
}
