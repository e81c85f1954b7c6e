import { readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { clientTlsVariables } from '../flags/tls.js';
import { droverScript, examplesDirectory } from '../installation.js';
import { exchange, type Exchange } from '../remote/exchange.js';
import type { Dev } from './context.js';
import { apiUrl } from './flags.js';
import { localNodeNames } from './local-nodes.js';
import { findOnPath } from './programs.js';
import { localClientTls } from './tls.js';

/** Services that are up elect a writer, and agents redial, within seconds. This allows for a loaded machine. */
const WAIT_TIMEOUT_MS = 120_000;
const REQUEST_TIMEOUT_MS = 30_000;
const POLL_MS = 100;

const nodeList = z.array(z.object({ ID: z.string(), Name: z.string(), Status: z.string() }));
type LocalNode = z.infer<typeof nodeList>[number];

function request(dev: Dev, path: string, init?: Exchange): Promise<Response> {
  const headers = { 'X-Nomad-Token': dev.access.joinToken ?? '' };
  return exchange(`${apiUrl(dev.flags)}/v1/${path}`, {
    ...init,
    headers,
    tls: dev.clientTls,
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
}

/** Reads `path` until `accept` returns something. Returns nothing when that takes too long. */
async function poll<T>(dev: Dev, path: string, accept: (body: unknown) => T | undefined): Promise<T | undefined> {
  const deadline = performance.now() + WAIT_TIMEOUT_MS;
  while (performance.now() < deadline) {
    const response = await request(dev, path).catch(() => undefined);
    const body: unknown = await response?.json().catch(() => undefined);
    const accepted = response?.ok ? accept(body) : undefined;
    if (accepted !== undefined) return accepted;
    await sleep(POLL_MS, undefined, { signal: dev.lifetime.signal });
  }
  return undefined;
}

async function waitForNodes(dev: Dev): Promise<LocalNode[]> {
  const names = localNodeNames(dev.flags.nodes);
  const nodes = await poll(dev, 'nodes', (body) => {
    const ready = nodeList.parse(body).filter(({ Status }) => Status === 'ready');
    const local = names.flatMap((name) => ready.find(({ Name }) => Name === name) ?? []);
    return local.length === names.length ? local : undefined;
  });
  if (!nodes) dev.say('Not every local node has registered. Their logs may say why.');
  return nodes ?? [];
}

async function runExample(dev: Dev): Promise<void> {
  const example: object = JSON.parse(await readFile(join(examplesDirectory, 'web.json'), 'utf8'));
  // Index 0 means "only if new", so the user's own job of that name is never replaced.
  const body = JSON.stringify({ ...example, EnforceIndex: true, JobModifyIndex: 0 });
  const response = await request(dev, 'jobs', { method: 'PUT', body });
  const answer = await response.text();
  dev.say(response.ok ? 'Started the example job "web".' : `Did not start the example job: ${answer}`);
}

function nextSteps(dev: Dev, node: LocalNode | undefined, hasExample: boolean, hasAcls: boolean): string {
  const url = apiUrl(dev.flags);
  const tls = clientTlsVariables(localClientTls(dev.flags, dev.listener));
  // What npx puts on the PATH is not on another terminal's.
  const isInstalled = findOnPath('drover')?.includes('node_modules') === false;
  const example = (name: string): string => {
    const file = join(examplesDirectory, name);
    return relative('.', file).startsWith('..') ? file : relative('.', file);
  };
  return [
    '',
    `The web UI is at ${url}/ui`,
    '',
    'Try it in another terminal:',
    !isInstalled && `  alias drover='node "${droverScript}"'`,
    `  export NOMAD_ADDR=${url}`,
    ...Object.entries(tls).map(([name, value]) => `  export ${name}='${value}'`),
    hasAcls && '  drover acl bootstrap    # once; keep the Secret ID that it prints',
    hasAcls && '  export NOMAD_TOKEN=<Secret ID>',
    '  drover node status',
    !hasExample && `  drover job run ${example('web.nomad.hcl')}`,
    '  drover job status web',
    '  drover service info web',
    node && `  drover node drain ${node.Name}`,
    '',
    'The nomad CLI works too, with the same variables.',
    'Ctrl-C stops everything, tasks included.',
  ]
    .filter((line) => typeof line === 'string')
    .join('\n');
}

/** Waits until the cluster is usable, runs the example if it is due, and says what to try. */
export async function welcome(dev: Dev): Promise<void> {
  const { flags, record, directory, say } = dev;
  const logs = join(directory.path, 'logs');
  if (!(await poll(dev, 'status/leader', () => true))) throw new Error(`No reconciler took the lead. See ${logs}`);
  const nodes = await waitForNodes(dev);
  const exampleStatus = (): Promise<number> =>
    request(dev, 'job/web').then(
      ({ status }) => status,
      () => 0,
    );
  // Dev holds no token that could read a job, or run one.
  const hasAcls = (await exampleStatus()) === 403;
  if (flags.example && !record.state.everReady) {
    if (hasAcls) say('Did not start the example job: with ACLs on, that takes a token.');
    else await runExample(dev);
  }
  const hasExample = (await exampleStatus()) === 200;
  dev.lifetime.signal.throwIfAborted();

  const url = apiUrl(flags);
  say(`Drover is ready at ${url} with ${nodes.length} local node${nodes.length === 1 ? '' : 's'}. Logs are in ${logs}`);
  if (flags.kafka)
    say(`Kafka is at ${record.state.brokers?.join()}. ${join(directory.path, 'dev.json')} has the rest.`);
  say(nextSteps(dev, nodes[0], hasExample, hasAcls));
  record.updateWhenPossible({ ready: true, everReady: true });
}
