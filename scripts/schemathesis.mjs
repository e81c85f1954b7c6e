// Fuzzes a new cluster's API from its OpenAPI document, and fails on an undocumented status, such as 500. Arguments go to `schemathesis run`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from './checkout.mjs';
import { runCommand } from './run-command.mjs';

const { freePort } = await import('../dist/apps/cli/src/dev/ports.js');
const directory = await mkdtemp(join(tmpdir(), 'drover-schemathesis-'));
const port = await freePort();
const url = `http://127.0.0.1:${port}`;
const token = crypto.randomUUID();
const nodeId = crypto.randomUUID();

// Generated jobs must never run: there is no agent, and no peer, script or broker comes from the environment.
const flags = [
  '--nodes=0',
  '--acl',
  '--node-timeout=24h',
  '--log-level=error',
  `--port=${port}`,
  `--data-dir=${join(directory, 'data')}`,
];
const dev = spawn(process.execPath, [join(root, 'bin/drover.js'), 'dev', ...flags], {
  env: { PATH: process.env.PATH, DOCKER_HOST: 'unix:///dev/null/none' },
  stdio: ['ignore', 'ignore', 'inherit'],
});
const exited = once(dev, 'exit');

async function call(route, body) {
  const method = body ? 'PUT' : 'GET';
  const answer = await fetch(`${url}/v1/${route}`, {
    method,
    body: JSON.stringify(body),
    headers: { 'X-Nomad-Token': token },
  });
  const text = await answer.text();
  if (!answer.ok) throw new Error(`${route}: ${text}`);
  return text && JSON.parse(text);
}

/** Makes something for each route to find, and returns the `id` of each kind of path. */
async function seed() {
  await call('acl/bootstrap', { BootstrapSecret: token });
  // A node of the inbox is only a record.
  const node = { Attributes: { 'driver.docker': '1' }, Resources: { CPU: 10_000, MemoryMB: 10_000, DiskMB: 100_000 } };
  await call('inbox', {
    specversion: '1.0',
    id: '1',
    source: '/seed',
    type: 'drover.node.register',
    subject: nodeId,
    data: node,
  });
  const Tasks = [{ Name: 'web', Driver: 'docker', Config: { image: 'none' } }];
  await call('jobs', { Job: { ID: 'web', TaskGroups: [{ Name: 'web', Count: 2, Tasks }] } });
  const first = async (list) => (await call(list))[0].ID;
  return {
    job: 'web',
    node: nodeId,
    'allocation|client': await first('allocations'),
    evaluation: await first('evaluations'),
    deployment: await first('deployments'),
  };
}

async function fuzz(settings) {
  const config = join(directory, 'schemathesis.toml');
  await writeFile(config, settings);
  return runCommand('schemathesis', [
    `--config-file=${config}`,
    'run',
    `${url}/v1/openapi.json`,
    `--header=X-Nomad-Token: ${token}`,
    '--checks=status_code_conformance',
    '--phases=coverage,fuzzing',
    '--generation-database=none',
    // POST repeats PUT. A fleet would start agents, so only its plan is tried. A stream never ends.
    '--exclude-method=POST',
    '--exclude-path-regex=^/v1/(fleet|event/stream)$',
    ...process.argv.slice(2),
  ]);
}

try {
  while (dev.exitCode === null && !(await call('status/leader').catch(() => false))) await sleep(200);
  const ids = Object.entries(await seed());
  const quick = '[parameters]\n"query.wait" = "1ms"\n';
  const existing = [
    `${quick}"query.region" = "global"\n"query.namespace" = "default"\n"path.name" = "default"`,
    // These would take the objects away, so they wait for the second run.
    '[[operations]]\ninclude-name-regex = "^DELETE /v1/job/.id.$|/purge$|^PUT .*/configuration$"\nenabled = false',
    ...ids.map(
      ([kind, id]) => `[[operations]]\ninclude-path-regex = "^/v1/(${kind})/"\nparameters = { "path.id" = "${id}" }`,
    ),
  ];
  // First on objects that exist, which gets furthest; then with any names at all.
  process.exitCode = Math.max(await fuzz(existing.join('\n')), await fuzz(quick));
} finally {
  dev.kill('SIGTERM');
  await exited;
  await rm(directory, { recursive: true, force: true });
}
