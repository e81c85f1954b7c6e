import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { Authority } from '../../../../libs/transport/src/testing/authority.js';
import { listenerOf } from '../flags/listener.js';
import { clientTlsOf } from '../flags/tls.js';
import { apiUrl, type DevFlags } from './flags.js';
import { localClientTls, rehearseTls } from './tls.js';

const scratch = mkdtempSync(join(tmpdir(), 'drover-dev-tls-'));
const [ours, other] = [new Authority(scratch), new Authority(scratch)];
const server = ours.issue('server', { names: 'DNS:*.drover.test', usage: 'serverAuth' });
const client = ours.issue('client', { usage: 'clientAuth' });
afterAll(() => rmSync(scratch, { recursive: true }));

function rehearse(more: object): Promise<void> {
  const flags = { bind: '127.0.0.1', port: 1, tlsCert: server.cert, tlsKey: server.key, ...more } as DevFlags;
  const listener = listenerOf(flags);
  return rehearseTls(flags, listener, clientTlsOf(localClientTls(flags, listener), [apiUrl(flags)]));
}

test("dev's nodes accept its certificate, whatever its name and without its CA", async () => {
  await expect(rehearse({})).resolves.toBeUndefined();
  await expect(rehearse({ tlsCa: other.ca })).rejects.toThrow('not signed by a CA');
});

test('a certificate that is only for servers cannot be theirs too', async () => {
  const verifying = { tlsCa: ours.ca, tlsVerifyClients: true };
  await expect(rehearse(verifying)).rejects.toThrow('--tls-client-cert');
  await expect(
    rehearse({ ...verifying, tlsClientCert: client.cert, tlsClientKey: client.key }),
  ).resolves.toBeUndefined();
});
