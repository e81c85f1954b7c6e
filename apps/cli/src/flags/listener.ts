import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import type { ApiOptions } from '#apps/api';
import { TlsFiles } from '#libs/transport';
import { Flag } from './flag.js';
import { commaSeparated, file, matching, type Parse } from './values.js';

/** Who may reach the API, and how. */
export interface ListenerFlags {
  readonly bind: string;
  readonly acl?: boolean;
  readonly insecureNoAcl?: boolean;
  readonly allowHost?: string[];
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly tlsCa?: string;
  readonly tlsVerifyClients?: boolean;
  readonly tlsClientCert?: string;
  readonly tlsClientKey?: string;
}

export type Listener = Pick<ApiOptions, 'host' | 'allowedHosts' | 'tls' | 'peerTls'>;

const hostPattern = matching(/^(\*|(\*\.)?\w[\w.-]{0,252})$/, 'a host name without a port, *.example.com, or *');
const hostPatterns: Parse<string[]> = (text) => commaSeparated(text).map(hostPattern);

export const listenerFlags = [
  new Flag('--insecure-no-acl', 'listen beyond loopback without ACLs: whoever connects may run programs on every node'),
  new Flag('--allow-host <name>', 'a DNS name of this API; repeat it for more', hostPatterns, { repeatable: true }),
  new Flag('--tls-cert <file>', 'serve TLS with this certificate, followed by its chain; SIGHUP reloads it', file),
  new Flag('--tls-key <file>', "that certificate's key", file),
  new Flag('--tls-ca <file>', "the CA of clients' and peers' certificates", file),
  new Flag('--tls-verify-clients', 'require a client certificate signed by --tls-ca'),
  new Flag('--tls-client-cert <file>', "the certificate that peers, and dev's nodes, use; else --tls-cert", file),
  new Flag('--tls-client-key <file>', "that certificate's key", file),
];

/** The same settings, for an API that dev starts. */
export function listenerVariablesOf(flags: ListenerFlags): Record<string, string | undefined> {
  const values = new Map(Object.entries(flags));
  return Object.fromEntries(listenerFlags.map((flag) => [flag.variable, values.get(flag.attributeName())?.toString()]));
}

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

/** Another name may resolve to anything, so it does not count. */
export function isLoopback(host: string): boolean {
  return isIP(host) ? loopback.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4') : host.toLowerCase() === 'localhost';
}

function refuseExposure({ bind, acl, insecureNoAcl }: ListenerFlags): void {
  if (acl || insecureNoAcl || isLoopback(bind)) return;
  throw new Error(
    `--bind ${bind} is not loopback, and without ACLs whoever reaches it can run programs on every node. ` +
      'Add --acl, or --insecure-no-acl if the network keeps strangers out.',
  );
}

function filesOf(flags: ListenerFlags, prefix: string, cert: string | undefined, key: string | undefined): TlsFiles {
  return new TlsFiles({
    ca: { setting: '--tls-ca', path: flags.tlsCa },
    cert: { setting: `${prefix}-cert`, path: cert },
    key: { setting: `${prefix}-key`, path: key },
  });
}

/** Reads and checks the files, and refuses flags that do not go together. */
export function listenerOf(flags: ListenerFlags & { readonly peer?: readonly unknown[] }): Listener {
  const { bind, tlsCert, tlsKey, tlsCa, tlsClientCert, tlsClientKey, tlsVerifyClients: verifyClients = false } = flags;
  refuseExposure(flags);
  const files = (tlsCert ?? tlsKey) ? filesOf(flags, '--tls', tlsCert, tlsKey) : undefined;
  if (verifyClients && !(files && tlsCa)) {
    throw new Error('--tls-verify-clients needs --tls-cert, --tls-key and --tls-ca.');
  }
  if ((tlsCa ?? tlsClientCert ?? tlsClientKey) && !files && !flags.peer) {
    throw new Error(`${tlsCa ? '--tls-ca' : '--tls-client-cert'} has no use without --tls-cert or --peer.`);
  }
  const peerTls =
    (tlsClientCert ?? tlsClientKey)
      ? filesOf(flags, '--tls-client', tlsClientCert, tlsClientKey)
      : filesOf(flags, '--tls', tlsCert, tlsKey);
  const names = [bind, hostname(), ...(flags.allowHost ?? [])];
  const allowedHosts = names.map((name) => name.toLowerCase().replace(/\.$/, ''));
  return { host: bind, allowedHosts, tls: files && { files, verifyClients }, peerTls };
}
