import { writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gitHostOf, type GitSource } from '#libs/domain';
import { allowedAddresses } from './addresses.js';
import { get } from './http.js';
import type { Fetching } from './limits.js';
import { outputOf } from './program.js';

/** Submodules may name each other in a circle. */
const MAX_SUBMODULE_DEPTH = 5;
const INHERITED = /^(PATH|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)|(https?|no)_proxy)$/i;
const REFS_PATH = '/info/refs';

type Setting = readonly [name: string, value: string];

/** Runs git with none of the agent's own settings or credentials, and only over the network. */
class Git {
  private readonly settings: Setting[];

  constructor(
    private readonly home: string,
    private readonly keyPath: string,
    private readonly fetching: Fetching,
  ) {
    this.settings = [
      ['http.followRedirects', 'false'],
      ['http.sslVerify', String(!fetching.insecure)],
      ['http.lowSpeedLimit', '1'],
      ['http.lowSpeedTime', String(Math.ceil(fetching.limits.silenceMs / 1000))],
      ['advice.detachedHead', 'false'],
    ];
  }

  run(cwd: string, ...args: string[]): Promise<string> {
    const ssh = [
      'ssh -o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=20',
      this.keyPath && '-o IdentitiesOnly=yes -i "$DROVER_SSH_KEY"',
      this.fetching.insecure ? '-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null' : '',
    ];
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      ...Object.fromEntries(
        this.settings.flatMap(([name, value], index) => [
          [`GIT_CONFIG_KEY_${index}`, name],
          [`GIT_CONFIG_VALUE_${index}`, value],
        ]),
      ),
      GIT_CONFIG_COUNT: String(this.settings.length),
      GIT_ALLOW_PROTOCOL: 'http:https:ssh:git',
      GIT_TERMINAL_PROMPT: '0',
      GIT_SSH_COMMAND: ssh.join(' '),
      DROVER_SSH_KEY: this.keyPath,
      HOME: this.home,
    };
    return text(outputOf('git', args, { cwd, env, abort: this.fetching.abort }));
  }

  /** Vets a remote, and gives the URL to use. Redirects are followed here, since git would not vet them. */
  async admit(remote: string, origin: string): Promise<string> {
    await allowedAddresses(gitHostOf(remote), this.fetching);
    if (!/^https?:/i.test(remote)) return remote;
    const refs = `${remote.replace(/\/$/, '')}${REFS_PATH}?service=git-upload-pack`;
    // If this fails, git will too, and says why.
    const found = await get(refs, origin, this.fetching).catch(() => undefined);
    found?.response.destroy();
    const url = new URL(
      found?.url.pathname.endsWith(REFS_PATH) ? (found.url.href.split(`${REFS_PATH}?`)[0] ?? '') : remote,
    );
    const addresses = (await allowedAddresses(url.hostname, this.fetching)).map(({ address, family }) =>
      family === 6 ? `[${address}]` : address,
    );
    if (!isIP(url.hostname.replace(/^\[|\]$/g, ''))) {
      const port = url.port || (url.protocol === 'https:' ? 443 : 80);
      this.settings.push(['http.curloptResolve', `${url.hostname}:${port}:${addresses.join(',')}`]);
    }
    return url.href;
  }

  sendHeadersTo(origin: string): void {
    for (const [name, value] of Object.entries(this.fetching.headers)) {
      if (/[\r\n]/.test(name + value)) throw new Error('a header holds a line break');
      this.settings.push([`http.${origin}/.extraHeader`, `${name}: ${value}`]);
    }
  }
}

async function fetchSubmodules(git: Git, directory: string, origin: string, depth = 0): Promise<void> {
  const entries = (await git.run(directory, 'ls-files', '--stage', '-z')).split('\0');
  const paths = entries
    .filter((entry) => entry.startsWith('160000 '))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
  if (paths.length === 0) return;
  if (depth >= MAX_SUBMODULE_DEPTH) throw new Error(`its submodules nest more than ${MAX_SUBMODULE_DEPTH} deep`);
  await git.run(directory, 'submodule', '--quiet', 'init');
  for (const setting of (await git.run(directory, 'config', '--local', '--list', '-z')).split('\0')) {
    const [, name, remote] = /^(submodule\.[^\n]*\.url)\n(.*)$/s.exec(setting) ?? [];
    if (name && remote) await git.run(directory, 'config', '--', name, await git.admit(remote, origin));
  }
  await git.run(directory, 'submodule', '--quiet', 'update');
  for (const path of paths) await fetchSubmodules(git, join(directory, path), origin, depth + 1);
}

/** Checks the source out at `directory`. `scratch` is for what must not end up there. */
export async function clone(source: GitSource, directory: string, scratch: string, fetching: Fetching): Promise<void> {
  const { ref, depth, sshKey } = source;
  const keyPath = sshKey && join(scratch, 'key');
  if (keyPath) await writeFile(keyPath, `${Buffer.from(sshKey, 'base64').toString().trim()}\n`, { mode: 0o600 });
  const git = new Git(scratch, keyPath, fetching);
  const origin = /^https?:/.test(source.url) ? new URL(source.url).origin : '';
  if (origin) git.sendHeadersTo(origin);

  const shallow = depth > 0 ? [`--depth=${depth}`] : [];
  // A clone brings neither a commit beyond its depth, nor refs other than branches and tags.
  const isFetchedApart = ref.startsWith('refs/') || (depth > 0 && /^[0-9a-f]{40,64}$/.test(ref));
  const branch = depth > 0 && ref !== '' && !isFetchedApart ? [`--branch=${ref}`] : [];
  const url = await git.admit(source.url, origin);
  await git.run(scratch, 'clone', '--quiet', '--template=', ...shallow, ...branch, '--', url, directory);
  if (isFetchedApart) await git.run(directory, 'fetch', '--quiet', ...shallow, '--', 'origin', ref);
  if (ref !== '') await git.run(directory, 'checkout', '--quiet', isFetchedApart ? 'FETCH_HEAD' : ref, '--');
  await fetchSubmodules(git, directory, origin);
}
