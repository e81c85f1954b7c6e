// TLS as libpq means it. Left to itself, `pg` takes every mode but `disable` for `verify-full`, and never falls back.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { explainTlsError, TlsFiles, type NamedFile } from '#libs/transport';
import { PostgresClient } from './client.js';
import { messageOf } from '../errors.js';

export const CONNECT_TIMEOUT_MS = 5000;

/** Whether each try uses TLS, in order. */
const TRIES_OF_MODE: ReadonlyMap<string, readonly boolean[]> = new Map([
  ['disable', [false]],
  ['allow', [false, true]],
  ['prefer', [true, false]],
  ['require', [true]],
  ['verify-ca', [true]],
  ['verify-full', [true]],
]);
const OURS = new Set(['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'sslpassword', 'sslcrl']);
/** SQLSTATE's class for a wrong password, role or certificate, and for a connection that pg_hba.conf forbids. */
const INVALID_AUTHORIZATION = /^28[\dP]\d\d$/;
const NO_TLS = 'The server does not support SSL connections';

/** One way to connect. */
export interface Route {
  readonly url: string;
  readonly ssl: ConnectionOptions | false;
}

function tlsFor(mode: string, setting: (name: string) => string | undefined): ConnectionOptions {
  const file = (name: string, usual: string): NamedFile => {
    const fallback = join(homedir(), '.postgresql', usual);
    return { setting: name, path: setting(name) ?? (existsSync(fallback) ? fallback : undefined) };
  };
  const [ca, cert] = [file('sslrootcert', 'root.crt'), file('sslcert', 'postgresql.crt')];
  const trustsSystem = ca.path === 'system';
  if (trustsSystem && mode !== 'verify-full') throw new Error('sslrootcert=system needs sslmode=verify-full.');
  if (mode.startsWith('verify') && !ca.path) {
    throw new Error(`sslmode=${mode} needs sslrootcert: the CA's file, or "system" for the public ones.`);
  }
  const files = new TlsFiles({
    ca: trustsSystem ? { ...ca, path: undefined } : ca,
    cert,
    key: cert.path ? file('sslkey', 'postgresql.key') : { setting: 'sslkey', path: setting('sslkey') },
    passphrase: setting('sslpassword'),
    revocations: file('sslcrl', 'root.crl'),
  });
  return {
    // `pg` reads this for each connection, which so gets renewed certificates.
    get secureContext(): ConnectionOptions['secureContext'] {
      return files.forClient().secureContext;
    },
    // Given a CA, every mode checks the chain.
    rejectUnauthorized: ca.path !== undefined,
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
}

function routesTo(given: string, environment: NodeJS.ProcessEnv): Route[] {
  const [, base = '', search] = /^([^?]*)\??(.*)$/s.exec(given) ?? [];
  const query = new URLSearchParams(search);
  const setting = (name: string): string | undefined =>
    query.getAll(name).at(-1) || environment[`PG${name.toUpperCase()}`] || undefined;
  const unknown = [...query.keys()].find((name) => /^(ssl|uselibpq)/.test(name) && !OURS.has(name));
  if (unknown) throw new Error(`Drover does not support ${unknown} in the database's URL.`);
  if (query.get('channel_binding') === 'require') {
    throw new Error('Drover does not support channel_binding=require. Use sslmode=verify-full.');
  }
  const usualMode = setting('sslrootcert') === 'system' ? 'verify-full' : 'prefer';
  const mode = setting('sslmode') ?? (/^(true|1)$/.test(query.get('ssl') ?? '') ? 'require' : usualMode);
  const tries = TRIES_OF_MODE.get(mode);
  if (!tries) throw new Error(`sslmode must be one of ${[...TRIES_OF_MODE.keys()].join(', ')}, not "${mode}".`);

  const rest = new URLSearchParams([...query].filter(([name]) => !OURS.has(name)));
  const url = rest.size > 0 ? `${base}?${rest.toString()}` : base;
  const isSocket = new PostgresClient({ connectionString: url }).host.startsWith('/');
  return isSocket ? [{ url, ssl: false }] : tries.map((secure) => ({ url, ssl: secure && tlsFor(mode, setting) }));
}

function refusalIn(error: unknown): string | undefined {
  const message = messageOf(error);
  if (message.includes('client password must be')) return 'it requires a password';
  if (message === NO_TLS || INVALID_AUTHORIZATION.test(String(Reflect.get(Object(error), 'code')))) return message;
  return explainTlsError(error);
}

/** Calls `connect` for each way that the URL's `sslmode` allows, until the server accepts one. */
export async function negotiate<Connection>(
  url: string,
  connect: (route: Route) => Promise<Connection>,
  environment = process.env,
): Promise<Connection> {
  const refusals = new Set<string>();
  for (const route of routesTo(url, environment)) {
    try {
      return await connect(route);
    } catch (error) {
      const refusal = refusalIn(error);
      if (refusal === undefined) throw error;
      refusals.add(refusal);
    }
  }
  if (refusals.size > 1) refusals.delete(NO_TLS);
  throw new Error(`Cannot log in to Postgres: ${[...refusals].join('; ')}.`);
}

/** Throws if the settings are wrong. A server that is only away is no fault: the API waits for it. */
export async function checkDatabaseAccess(url: string): Promise<void> {
  await negotiate(url, async ({ url: connectionString, ssl }) => {
    const client = new PostgresClient({ connectionString, ssl, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    try {
      await client.connect();
    } catch (error) {
      if (refusalIn(error)) throw error;
    } finally {
      void client.end();
    }
  });
}
