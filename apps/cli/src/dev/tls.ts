import { once } from 'node:events';
import { connect as dial, isIP, type AddressInfo } from 'node:net';
import { connect, createServer, type TLSSocket } from 'node:tls';
import { explainTlsError, type TlsFiles } from '#libs/transport';
import { messageOf } from '#libs/errors';
import type { Listener } from '../flags/listener.js';
import type { ClientTlsFlags } from '../flags/tls.js';
import { apiHost, type DevFlags } from './flags.js';
import { LOOPBACK } from './ports.js';

/** What dev's own clients need to reach its API: its nodes, its members and dev itself. */
export function localClientTls(flags: DevFlags, { tls }: Listener): ClientTlsFlags {
  const certificate = tls?.files.certificate;
  if (!certificate) return {};
  const host = apiHost(flags);
  const namesHost = isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host);
  const firstName = /(?:^|, )DNS:([\w.*-]+)/.exec(certificate.subjectAltName ?? '')?.[1]?.replace('*', 'drover');
  return {
    caCert: flags.tlsCa ?? flags.tlsCert,
    tlsServerName: namesHost ? undefined : firstName,
    ...(flags.tlsVerifyClients && {
      clientCert: flags.tlsClientCert ?? flags.tlsCert,
      clientKey: flags.tlsClientKey ?? flags.tlsKey,
    }),
  };
}

/** Tries one handshake, since nodes that cannot connect would only keep trying. */
export async function rehearseTls(flags: DevFlags, { tls }: Listener, client: TlsFiles | undefined): Promise<void> {
  if (!tls || !client) return;
  const server = createServer({ ...tls.files.forServer(), requestCert: tls.verifyClients, rejectUnauthorized: false });
  await once(server.listen(0, LOOPBACK), 'listening');
  const accepted = new Promise<TLSSocket>((resolve) => server.once('secureConnection', resolve));
  const { port } = server.address() as AddressInfo;
  const host = apiHost(flags);
  const socket = connect({ host, socket: dial(port, LOOPBACK), ...client.forClient() });
  try {
    await once(socket, 'secureConnect').catch((error: unknown) => {
      const fault = explainTlsError(error) ?? messageOf(error);
      throw new Error(`Dev's nodes would refuse its API: ${fault}. See --tls-cert and --tls-ca.`);
    });
    const { authorized, authorizationError } = (await accepted).on('error', () => undefined);
    if (authorized || !tls.verifyClients) return;
    const fault = explainTlsError(authorizationError) ?? String(authorizationError);
    throw new Error(`Dev's API would refuse its own node: ${fault}. See --tls-client-cert and --tls-ca.`);
  } finally {
    socket.destroy();
    server.close();
  }
}
