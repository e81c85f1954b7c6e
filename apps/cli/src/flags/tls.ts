import { TlsFiles } from '#libs/transport';
import { Flag } from './flag.js';
import { boolean, file, host } from './values.js';

export interface ClientTlsFlags {
  readonly caCert?: string;
  readonly clientCert?: string;
  readonly clientKey?: string;
  readonly tlsServerName?: string;
  readonly tlsSkipVerify?: boolean;
}

/** For what dials the API. The names are the `nomad` CLI's. */
export const clientTlsFlags = [
  new Flag('--ca-cert <file>', "the CA of the API's certificate, or a directory of CAs", file, {
    aliases: ['DROVER_CACERT', 'DROVER_CAPATH', 'NOMAD_CACERT', 'NOMAD_CAPATH'],
  }),
  new Flag('--client-cert <file>', 'the certificate to show the API', file, { aliases: ['NOMAD_CLIENT_CERT'] }),
  new Flag('--client-key <file>', "that certificate's key", file, { aliases: ['NOMAD_CLIENT_KEY'] }),
  new Flag('--tls-server-name <name>', "the name in the API's certificate, if not the address's", host, {
    aliases: ['NOMAD_TLS_SERVER_NAME'],
  }),
  new Flag('--tls-skip-verify', 'accept any certificate, and so any impostor', boolean, {
    aliases: ['DROVER_SKIP_VERIFY', 'NOMAD_SKIP_VERIFY'],
  }),
];

const isSecure = (address: string): boolean => address.startsWith('https:');

/** Undefined if no address has TLS. `prefix` begins the flags' names. */
export function clientTlsOf(flags: ClientTlsFlags, addresses: readonly string[], prefix = '--'): TlsFiles | undefined {
  if (!addresses.some(isSecure)) return undefined;
  return new TlsFiles({
    ca: { setting: `${prefix}ca-cert`, path: flags.caCert },
    cert: { setting: `${prefix}client-cert`, path: flags.clientCert },
    key: { setting: `${prefix}client-key`, path: flags.clientKey },
    trustsPartialChain: true,
    serverName: flags.tlsServerName,
    skipVerify: flags.tlsSkipVerify,
  });
}

/** The addresses that would be dialled in the clear, although there are certificates. */
export function plainDespite({ caCert, clientCert }: ClientTlsFlags, addresses: readonly string[]): string[] {
  return (caCert ?? clientCert) ? addresses.filter((address) => !isSecure(address)) : [];
}

/** The same settings as the `nomad` CLI reads them. */
export function clientTlsVariables(flags: ClientTlsFlags): Record<string, string> {
  const variables = {
    NOMAD_CACERT: flags.caCert,
    NOMAD_CLIENT_CERT: flags.clientCert,
    NOMAD_CLIENT_KEY: flags.clientKey,
    NOMAD_TLS_SERVER_NAME: flags.tlsServerName,
    NOMAD_SKIP_VERIFY: flags.tlsSkipVerify ? 'true' : undefined,
  };
  return Object.fromEntries(Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** Makes these the settings of every agent and script that this process starts. No task inherits them. */
export function bequeathClientTls(flags: ClientTlsFlags): void {
  for (const name of clientTlsFlags.flatMap((flag) => flag.variables)) delete process.env[name];
  Object.assign(process.env, clientTlsVariables(flags));
}
