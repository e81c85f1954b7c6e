// A real Docker engine and registry of a test's own, in a network namespace of their own. Needs root, and Debian.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { connect, type AddressInfo, type Server } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import bcrypt from 'bcryptjs';
import { until } from './until.js';

const PACKAGES = ['docker.io', 'containerd', 'runc', 'tini', 'busybox-static', 'docker-registry'];
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'drover', 'docker');
const PATH = `${CACHE}/usr/sbin:${CACHE}/usr/bin:/usr/sbin:/usr/bin:/sbin:/bin`;
const BUSYBOX = (): string => [`${CACHE}/usr/bin/busybox`, `${CACHE}/bin/busybox`].find(existsSync)!;

export const IMAGE = 'busybox:test';
/** Nothing else is in the namespace, so the port is free. */
export const REGISTRY = { address: '127.0.0.1:5000', username: 'ann', password: 'p:a?s>s~~~' };

const run = promisify(execFile);

/** Unpacks the packages without installing them, so that no service starts. */
async function fetchPrograms(): Promise<void> {
  if (existsSync(CACHE)) return;
  mkdirSync(join(CACHE, '..'), { recursive: true });
  const staging = mkdtempSync(`${CACHE}-`);
  try {
    await run('apt-get', ['download', '-qq', ...PACKAGES], { cwd: staging });
    for (const file of readdirSync(staging)) await run('dpkg', ['-x', file, 'unpacked'], { cwd: staging });
    if (!existsSync(CACHE)) renameSync(join(staging, 'unpacked'), CACHE);
  } finally {
    rmSync(staging, { recursive: true });
  }
}

async function end(child: ChildProcess): Promise<void> {
  if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, 'exit');
}

export class DockerHost {
  /** Short, since a socket's path has a limit. */
  readonly directory = mkdtempSync(join(tmpdir(), 'engine-'));
  readonly address = `unix://${this.directory}/docker.sock`;
  private readonly env = { PATH, DOCKER_HOST: this.address, DOCKER_CONFIG: join(this.directory, 'client') };
  /** Keeps the namespaces, and ends with the tests however they end. */
  private holder!: ChildProcess;
  private engine: ChildProcess | undefined;
  private registry: ChildProcess | undefined;

  async start(): Promise<void> {
    await fetchPrograms();
    const resolvers = this.write('resolv.conf', 'nameserver 127.0.0.1\n');
    const script = 'ip link set lo up && mount --bind "$0" /etc/resolv.conf && echo && exec cat';
    this.holder = spawn('unshare', ['--net', '--mount', 'sh', '-c', script, resolvers], { env: this.env });
    await Promise.race([once(this.holder.stdout!, 'data'), once(this.holder, 'exit')]);
    if (this.holder.exitCode !== null) throw new Error('These tests need root, to make namespaces');
    await this.startEngine();
    await this.importBusybox();
  }

  async startEngine(): Promise<void> {
    const { directory } = this;
    const key = JSON.stringify({ 'deprecated-key-path': `${directory}/key.json` });
    const isOld = /version (1|20)\./.test((await run('dockerd', ['--version'], { env: this.env })).stdout);
    const paths = { 'config-file': this.write('daemon.json', isOld ? key : '{}'), pidfile: `${directory}/pid` };
    const flags = { ...paths, 'data-root': `${directory}/data`, 'exec-root': `${directory}/run`, host: this.address };
    const args = Object.entries({ ...flags, dns: '127.0.0.1' }).map(([name, value]) => `--${name}=${value}`);
    this.engine = await this.serve(['dockerd', ...args], () => this.docker('version'));
  }

  async stopEngine(): Promise<void> {
    if (this.engine) await end(this.engine);
  }

  /** Starts a registry that wants a password, and leaves a copy of the image only there, under `name`. */
  async publish(name: string): Promise<string> {
    const { address, username, password } = REGISTRY;
    const path = this.write('htpasswd', `${username}:${bcrypt.hashSync(password, 4)}\n`);
    const storage = { filesystem: { rootdirectory: `${this.directory}/registry` } };
    const config = { version: 0.1, storage, http: { addr: address }, auth: { htpasswd: { realm: 'test', path } } };
    const logIn = () => this.docker('login', '-u', username, '-p', password, address);
    this.registry ??= await this.serve(
      ['docker-registry', 'serve', this.write('registry.yml', JSON.stringify(config))],
      logIn,
    );
    const image = `${address}/${name}`;
    await this.docker('tag', IMAGE, image);
    await this.docker('push', image);
    await this.docker('rmi', image);
    return image;
  }

  /** The words that run a command in the namespaces. */
  inside(...command: string[]): [string, string[]] {
    return ['nsenter', ['--target', String(this.holder.pid), '--net', '--mount', '--', ...command]];
  }

  async run(...command: string[]): Promise<string> {
    return (await run(...this.inside(...command), { env: this.env })).stdout.trim();
  }

  docker(...args: string[]): Promise<string> {
    return this.run('docker', ...args);
  }

  /** Undefined unless it answers. */
  fetch(url: string): Promise<string | undefined> {
    return this.run('timeout', '5', BUSYBOX(), 'wget', '-qO-', url).catch(() => undefined);
  }

  /** Makes a server on this process's loopback reachable from the namespace. Returns its URL there. */
  async admit(url: string): Promise<{ url: string; close(): void }> {
    const script =
      "const s = net.createServer().listen(0, '127.0.0.1', () => process.send('', s, () => process.exit()))";
    const child = spawn(...this.inside(process.execPath, '-e', script), {
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const server: Server = (await once(child, 'message'))[1];
    server.on('connection', (near) => {
      const far = connect(Number(new URL(url).port), '127.0.0.1');
      near
        .on('error', () => far.destroy())
        .pipe(far)
        .on('error', () => near.destroy())
        .pipe(near);
    });
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => void server.close() };
  }

  /** Bridges, rules and mounts go with the namespaces. */
  async stop(): Promise<void> {
    const containers = await this.docker('ps', '-aq').catch(() => '');
    if (containers) await this.docker('rm', '-f', ...containers.split('\n'));
    await Promise.all([this.engine, this.registry].map(async (child) => child && end(child)));
    if (this.holder) await end(this.holder);
    rmSync(this.directory, { recursive: true, force: true });
  }

  private write(name: string, text: string): string {
    writeFileSync(join(this.directory, name), text);
    return join(this.directory, name);
  }

  private async serve(command: string[], ask: () => Promise<unknown>): Promise<ChildProcess> {
    const child = spawn(...this.inside('setpriv', '--pdeathsig', 'TERM', ...command), {
      env: this.env,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let lastWords = '';
    child.stderr.on('data', (data) => (lastWords = (lastWords + String(data)).slice(-4000)));
    await until(() => child.exitCode !== null || ask().then(() => true), { what: `${command[0]} to answer` });
    if (child.exitCode !== null) throw new Error(`${command[0]} ended:\n${lastWords}`);
    return child;
  }

  private async importBusybox(): Promise<void> {
    const root = join(this.directory, 'image');
    cpSync(BUSYBOX(), `${root}/bin/busybox`);
    const applets = (await run(BUSYBOX(), ['--list'])).stdout.split('\n').filter((name) => name && name !== 'busybox');
    for (const name of applets) symlinkSync('busybox', `${root}/bin/${name}`);
    await run('tar', ['-cf', `${root}.tar`, '-C', root, '.']);
    await this.docker('import', '-c', 'CMD ["/bin/echo", "from the image"]', `${root}.tar`, IMAGE);
  }
}
