// /etc/hosts and /etc/resolv.conf for one run, to be mounted over what it would otherwise see.
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { NetworkSpec } from '#libs/domain';
import type { RunFiles } from '../../process/run-files.js';
import type { SharedNetwork } from '../driver.js';

export type Dns = NonNullable<NetworkSpec['DNS']>;

/** What systemd's stub on the loopback asks in turn. */
const UPSTREAM_RESOLVERS = '/run/systemd/resolve/resolv.conf';
const LOOPBACK_SERVER = /^nameserver\s+(127\.|::1)/;

const linesOf = (path: string): string[] => (existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []);

export function resolverLines(dns: Dns | null | undefined, hasOwnLoopback: boolean): string[] {
  let lines = linesOf('/etc/resolv.conf');
  if (hasOwnLoopback && lines.some((line) => LOOPBACK_SERVER.test(line))) {
    lines = existsSync(UPSTREAM_RESOLVERS) ? linesOf(UPSTREAM_RESOLVERS) : lines;
  }
  const { Servers = [], Searches = [], Options = [] } = dns ?? {};
  const either = (keyword: string, given: string[]): string[] =>
    given.length > 0 ? given.map((value) => `${keyword} ${value}`) : lines.filter((line) => line.startsWith(keyword));
  const oneLine = (words: readonly string[]): string[] => (words.length > 0 ? [words.join(' ')] : []);
  return [
    ...either('nameserver', Servers),
    ...either('search', oneLine(Searches)),
    ...either('options', oneLine(Options)),
  ];
}

/** `extraHosts` are `NAME:ADDRESS`. */
export function hostsLines(network: SharedNetwork | undefined, extraHosts: readonly string[] = []): string[] {
  if (!network) return linesOf('/etc/hosts');
  const extra = extraHosts.map((entry) => entry.replace(/^([^:]+):(.*)$/, '$2 $1'));
  return ['127.0.0.1 localhost', '::1 localhost ip6-localhost', `${network.address} ${network.hostname}`, ...extra];
}

/** Returns the file's path. */
export function writeNameFile(files: RunFiles, name: 'hosts' | 'resolv.conf', lines: readonly string[]): string {
  const path = join(files.directory, name);
  writeFileSync(path, `${lines.join('\n')}\n`);
  chmodSync(path, 0o644);
  return path;
}
