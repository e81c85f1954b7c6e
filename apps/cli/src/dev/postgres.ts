import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Launch } from './child.js';
import { LOOPBACK } from './ports.js';
import { choosePostgresUser, type PostgresUser } from './postgres-user.js';
import { runProgram } from './programs.js';
import { createWhole } from './staging.js';

const ROLE = 'drover';
const PASSWORD_FILE = 'drover-password';

export interface PostgresOptions {
  readonly directory: string;
  readonly port: number;
  readonly logFile: string;
  readonly signal?: AbortSignal;
}

// English messages, which `predecessorLingers` reads, and none of the user's PG* settings.
const environment = (): NodeJS.ProcessEnv => ({ PATH: process.env.PATH, LC_ALL: 'C' });

// A password, because every user of this machine can reach loopback, and a superuser can run programs.
function initialise(bin: string, data: string, user: PostgresUser, signal?: AbortSignal): Promise<void> {
  return createWhole(data, async (staged, scratch) => {
    const passwordFile = join(scratch, PASSWORD_FILE);
    await writeFile(passwordFile, randomBytes(16).toString('hex'), { mode: 0o600 });
    await Promise.all([user.own(scratch), user.own(passwordFile)]);
    const access = [`--username=${ROLE}`, `--pwfile=${passwordFile}`, '--auth=scram-sha-256'];
    const args = ['--pgdata=staged', '--encoding=UTF8', '--locale=C', ...access];
    await runProgram(user.run({ command: join(bin, 'initdb'), args, cwd: scratch, env: environment() }), signal);
    await rename(passwordFile, join(staged, PASSWORD_FILE));
  });
}

/**
 * Makes a database under `directory` if it is new, and says how to run it on loopback.
 * The caller sees to it that no earlier server still runs there.
 */
export async function preparePostgres(
  bin: string,
  { directory, port, logFile, signal }: PostgresOptions,
): Promise<{ launch: Launch; url: string }> {
  await mkdir(directory, { recursive: true });
  const user = await choosePostgresUser(directory);
  const data = join(directory, 'data');
  await initialise(bin, data, user, signal);

  const pidFile = join(data, 'postmaster.pid');
  const settings = [`listen_addresses=${LOOPBACK}`, `port=${port}`, 'unix_socket_directories='];
  const args = ['-D', data, ...settings.flatMap((setting) => ['-c', setting])];
  const launch: Launch = {
    ...user.run({ command: join(bin, 'postgres'), args, cwd: directory, env: environment() }),
    name: 'postgres',
    logFile,
    stopSignal: 'SIGINT', // On SIGTERM it would wait for its clients to leave.
    // After a kill the file may name a pid that is in use again. Shared memory still keeps two servers apart.
    beforeStart: () => rmSync(pidFile, { force: true }),
    // A killed server's children end by themselves, as soon as they notice.
    predecessorLingers: /pre-existing shared memory block/,
    isReady: async () => /^ready\s*$/m.test(await readFile(pidFile, 'utf8').catch(() => '')),
  };
  const password = await readFile(join(data, PASSWORD_FILE), 'utf8');
  return { launch, url: `postgres://${ROLE}:${password}@${LOOPBACK}:${port}/postgres` };
}
