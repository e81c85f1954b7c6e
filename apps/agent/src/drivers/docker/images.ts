import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { z } from 'zod';
import { DOCKER_HUB, parseImageName, registryOf, type DockerConfig, type ImageName } from '#libs/domain';
import { MAX_TIMER_MS } from '../../alarm.js';
import { atPlace, openRegular, resolveInside } from '../../disk/inside.js';
import { PassingError, type StartRequest } from '../driver.js';
import { EngineError, unless, type Engine } from './engine.js';

const HELPER_TIMEOUT_MS = 30_000;
/** Trying again would get the same answer. */
const LASTING_REFUSAL =
  /not found|manifest unknown|does not exist|denied|unauthorized|no basic auth|invalid reference/i;

type Credentials = Readonly<Record<string, string | undefined>>;

const authFileSchema = z.object({
  auths: z
    .record(z.string(), z.object({ auth: z.string().optional(), identitytoken: z.string().optional() }))
    .default({}),
  credHelpers: z.record(z.string(), z.string()).default({}),
  credsStore: z.string().optional(),
});
const helperAnswerSchema = z.object({ Username: z.string(), Secret: z.string() });

async function fromHelper(helper: string, registry: string): Promise<Credentials | undefined> {
  const running = promisify(execFile)(`docker-credential-${helper}`, ['get'], { timeout: HELPER_TIMEOUT_MS });
  running.child.stdin
    ?.on('error', () => undefined)
    .end(registry === DOCKER_HUB ? 'https://index.docker.io/v1/' : registry);
  const answer = await running.catch((error: { stdout?: string }) => {
    if (!error.stdout?.includes('not found')) throw error;
  });
  if (!answer) return undefined;
  const { Username, Secret } = helperAnswerSchema.parse(JSON.parse(answer.stdout));
  return Username === '<token>' ? { identitytoken: Secret } : { username: Username, password: Secret };
}

async function fromFile(path: string, registry: string): Promise<Credentials | undefined> {
  const { auths, credHelpers, credsStore } = authFileSchema.parse(JSON.parse(await readFile(path, 'utf8')));
  const entryOf = <Value>(entries: Record<string, Value>): Value | undefined =>
    Object.entries(entries).find(([address]) => registryOf(address) === registry)?.[1];
  const { auth, identitytoken } = entryOf(auths) ?? {};
  const helper = entryOf(credHelpers) ?? (auth ? undefined : credsStore);
  if (helper) return fromHelper(helper, registry);
  const [username, ...password] = Buffer.from(auth ?? '', 'base64')
    .toString()
    .split(':');
  return auth ? { username, password: password.join(':'), identitytoken } : undefined;
}

async function credentialsFor(
  config: DockerConfig,
  image: ImageName,
  authFile?: string,
): Promise<Credentials | undefined> {
  const { username, password, server_address } = config.auth ?? {};
  if (username || password) return { username, password, serveraddress: server_address };
  if (!authFile) return undefined;
  return fromFile(authFile, image.registry).catch(() => {
    // A parser's complaint could quote the file.
    if (!config.auth_soft_fail)
      throw new Error(`cannot get credentials for ${image.registry} through the agent's --docker-auth-file`);
    return undefined;
  });
}

async function pull(engine: Engine, config: DockerConfig, request: StartRequest, authFile?: string): Promise<void> {
  const image = parseImageName(config.image);
  const credentials = await credentialsFor(config, image, authFile);
  const timeout = AbortSignal.timeout(Math.min(Math.ceil(config.image_pull_timeout), MAX_TIMER_MS));
  const attempt = (given: Credentials = {}): Promise<void> => {
    // Go wants the URL alphabet with its padding.
    const encoded = Buffer.from(JSON.stringify(given)).toString('base64').replaceAll('+', '-').replaceAll('/', '_');
    return engine.runWithProgress('/images/create', {
      query: { fromImage: image.repository, tag: image.version },
      headers: { 'X-Registry-Auth': encoded },
      abort: AbortSignal.any([request.abort, timeout]),
      isLong: true,
    });
  };
  request.note(`Downloading image ${image.reference}`);
  try {
    await attempt(credentials).catch((error: unknown) =>
      credentials && config.auth_soft_fail && error instanceof EngineError ? attempt() : Promise.reject(error),
    );
  } catch (error) {
    if (request.abort.aborted || !(error instanceof Error)) throw error;
    const cause = timeout.aborted ? 'image_pull_timeout has passed' : error.message;
    const message = `cannot pull ${image.reference}: ${cause}`;
    throw error instanceof EngineError && LASTING_REFUSAL.test(cause) ? new Error(message) : new PassingError(message);
  }
}

/** `file` is an archive of `docker save`, under the task's `local`. */
function load(engine: Engine, file: string, { context: { directory, task }, abort }: StartRequest): Promise<void> {
  const path = resolveInside(directory, task.Name, file.startsWith('/') ? file : `local/${file}`);
  return atPlace(directory, path, {}, async ({ at }) => {
    const body = (await openRegular(at)).handle.createReadStream();
    await engine.runWithProgress('/images/load', { body, abort, isLong: true }).finally(() => body.destroy());
  });
}

export async function hasImage(engine: Engine, reference: string): Promise<boolean> {
  const path = `/images/${encodeURIComponent(reference)}/json`;
  return (await engine.run('GET', path).then(() => true, unless(404))) ?? false;
}

/** Returns the name to run. `latest` is looked up each time, as in Nomad, but a copy on the node will do if that fails. */
export async function obtainImage(
  engine: Engine,
  config: DockerConfig,
  request: StartRequest,
  authFile?: string,
): Promise<string> {
  const { reference, version } = parseImageName(config.image);
  const isHere = !config.force_pull && (await hasImage(engine, reference));
  if (isHere && version !== 'latest') return reference;
  if (config.load) await load(engine, config.load, request);
  else {
    await pull(engine, config, request, authFile).catch((error: Error) => {
      if (!isHere || request.abort.aborted) throw error;
      request.note(`Using the node's own copy of the image, since it ${error.message}`);
    });
  }
  return reference;
}
