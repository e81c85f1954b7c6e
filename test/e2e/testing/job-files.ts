/** What a test may vary in a group. Texts are HCL, put into the block that they are named for. */
export interface GroupOptions {
  readonly name?: string;
  readonly count?: number;
  /** The task's `RELEASE` variable. Changing it replaces every copy. */
  readonly release?: string;
  readonly memory?: number;
  readonly update?: string;
  readonly group?: string;
  readonly task?: string;
}

export const SURGE = 'meta { drover_surge = "1" }';
export const NO_RESTART = 'restart {\n attempts = 0\n mode = "fail"\n }';
export const NO_RESCHEDULE = 'reschedule {\n attempts = 0\n unlimited = false\n }';

/** The shell of a task that runs until it is stopped. */
const IDLE = 'exec sleep 3600';

/**
 * Answers with who it is. While it is not ready it answers 503, to its check too. Tests steer it over HTTP, since
 * they cannot reach the files or processes of a container.
 */
const SERVER = `
  const { NOMAD_ALLOC_ID: allocId, NOMAD_IP_http: ip, NOMAD_PORT_http: port, RELEASE: release, HELD } = process.env;
  let ready = HELD === 'false';
  require('node:http').createServer((request, response) => {
    if (request.url === '/ready') ready = true;
    if (request.url === '/unready') ready = false;
    if (request.url === '/exit') request.socket.on('close', () => process.exit());
    response.writeHead(ready ? 200 : 503).end(JSON.stringify({ allocId, release, pid: process.pid }));
  }).listen(port, ip);
`;

export function job(id: string, ...blocks: string[]): string {
  return `job "${id}" {\n${blocks.join('\n')}\n}\n`;
}

export function onNode(name: string): string {
  return `constraint {\n attribute = "\${node.unique.name}"\n value = "${name}"\n }`;
}

function group(command: readonly string[], env: string, blocks: string, options: GroupOptions): string {
  const { name = 'app', count = 1, release = 'one', memory = 32 } = options;
  return `
    group "${name}" {
      count = ${count}
      ${blocks}
      ${options.group ?? ''}
      task "main" {
        driver = "raw_exec"
        config {
          command = "${command[0]}"
          args    = ${JSON.stringify(command.slice(1))}
        }
        env {
          RELEASE = "${release}"
          ${env}
        }
        resources {
          cpu    = 20
          memory = ${memory}
        }
        ${options.task ?? ''}
      }
    }`;
}

function updateBlock({ update = '' }: GroupOptions): string {
  const healthyTime = update.includes('min_healthy_time') ? '' : 'min_healthy_time = "100ms"';
  return `update {\n ${healthyTime}\n ${update}\n }`;
}

function servicePacing(options: GroupOptions): string {
  return `${updateBlock(options)}\n migrate { min_healthy_time = "100ms" }`;
}

/** A service group that runs a shell script. */
export function worker({ script = IDLE, ...options }: GroupOptions & { script?: string } = {}): string {
  return group(['sh', '-c', script], '', servicePacing(options), options);
}

/** Makes its job a batch job. */
export function batch(script: string, options: GroupOptions = {}): string {
  return `type = "batch"\n${group(['sh', '-c', script], '', '', options)}`;
}

/** Makes its job a system job. */
export function system(options: GroupOptions = {}): string {
  return `type = "system"\n${group(['sh', '-c', IDLE], '', updateBlock(options), options)}`;
}

/** A checked HTTP service. A `held` copy is not ready until the test says so, which stops a rollout at a known step. */
export function web(service: string, { held = false, ...options }: GroupOptions & { held?: boolean } = {}): string {
  const blocks = `
    ${servicePacing(options)}
    network {
      port "http" {}
    }
    service {
      name        = "${service}"
      provider    = "nomad"
      port        = "http"
      tags        = ["live"]
      canary_tags = ["canary"]
      check {
        type     = "http"
        path     = "/"
        interval = "500ms"
        timeout  = "30s"
      }
    }`;
  return group(['node', '-e', SERVER], `HELD = "${held}"`, blocks, options);
}
