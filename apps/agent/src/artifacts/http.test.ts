import { createHash } from 'node:crypto';
import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { useAllocationDirectory } from '../testing/artifacts.js';
import { useFileServer } from '../testing/file-server.js';
import { isMetadataAddress } from './addresses.js';
import { ARTIFACT_LIMITS } from './limits.js';

const [server, other] = [useFileServer(), useFileServer()];
const place = useAllocationDirectory();
const digest = (algorithm) => createHash(algorithm).update('app').digest('hex');
const redirect = (location) => (_request, response) => response.writeHead(302, { location }).end();
const limited = (limits) => ({ limits: { ...ARTIFACT_LIMITS, ...limits } });
server.routes.set('app', 'app');
other.routes.set('app', 'app');

test('a file goes into its destination, or in mode file becomes it', async () => {
  await place.fetch(`${server.url}/app`);
  await place.fetch(`${server.url}/app?filename=named`, { RelativeDest: 'local/a/b' });
  await place.fetch(`${server.url}/app`, { RelativeDest: '${NOMAD_ALLOC_DIR}/bin/x', GetterMode: 'file' });
  expect(['local/app', 'local/a/b/named', '../alloc/bin/x'].map(place.read)).toEqual(['app', 'app', 'app']);
  expect(readdirSync(place.top)).toEqual(['root']);
});

test.each(['md5', 'sha1', 'sha256', 'sha512'])('a wrong %s leaves nothing, and the right one passes', async (kind) => {
  const wrong = { checksum: `${kind}:${digest(kind).replace(/./g, '0')}` };
  await expect(place.fetch(`${server.url}/app`, { GetterOptions: wrong })).rejects.toThrow('checksums did not match');
  expect(readdirSync(`${place.root}/t/local`)).toEqual([]);
  await place.fetch(`${server.url}/app?checksum=${kind}:${digest(kind)}`);
  expect(place.read('local/app')).toBe('app');
});

test('a checksum may come from a list', async () => {
  server.routes
    .set('SUMS', `${digest('sha256')}  app\n`)
    .set('tampered', 'evil')
    .set('BAD', `${digest('sha256')}  tampered\n`);
  await place.fetch(`${server.url}/app?checksum=file:${server.url}/SUMS`);
  await expect(place.fetch(`${server.url}/tampered?checksum=file:${server.url}/SUMS`)).rejects.toThrow('no line for');
  await expect(place.fetch(`${server.url}/tampered?checksum=file:${server.url}/BAD`)).rejects.toThrow('did not match');
});

test('credentials go to the named server only, and never into an error', async () => {
  server.routes.set('moved', redirect(`${other.url}/app`));
  const url = server.url.replace('//', '//me:hunter2@');
  await place.fetch(`${url}/moved`, { GetterHeaders: { 'Private-Token': 'hunter2' } });
  expect(server.requests.at(-1).headers).toMatchObject({
    'private-token': 'hunter2',
    authorization: `Basic ${btoa('me:hunter2')}`,
  });
  expect(Object.keys(other.requests.at(-1).headers).sort()).toEqual(['connection', 'host', 'user-agent']);
  await expect(place.fetch(`${url}/none?token=hunter2`)).rejects.toEqual(
    new Error(`failed to download artifact "${server.url}/none": bad response code: 404`),
  );
});

test('redirects, size, silence and time are limited, and a cut download fails', async () => {
  server.routes.set('loop', redirect('/loop')).set('local', redirect('file:///none'));
  server.routes.set('slow', (_request, response) => response.write('a'));
  server.routes.set('cut', (_request, response) => response.write('a', () => response.destroy()));
  await expect(place.fetch(`${server.url}/loop`)).rejects.toThrow('more than 10 times');
  await expect(place.fetch(`${server.url}/local`)).rejects.toThrow('redirects to a file: URL');
  await expect(place.fetch(`${server.url}/app`, {}, limited({ maxBytes: 2 }))).rejects.toThrow('larger than 2 bytes');
  await expect(place.fetch(`${server.url}/slow`, {}, limited({ silenceMs: 50 }))).rejects.toThrow('sent nothing');
  await expect(place.fetch(`${server.url}/slow`, {}, limited({ timeoutMs: 50 }))).rejects.toThrow('took longer');
  await expect(place.fetch(`${server.url}/cut`)).rejects.toThrow('before the whole file');
});

test('a forbidden address is not contacted, even through a redirect', async () => {
  server.routes.set('away', redirect(`${other.url}/app`));
  const asked = other.requests.length;
  let lookups = 0;
  await expect(place.fetch(`${server.url}/away`, {}, { isForbidden: () => ++lookups > 1 })).rejects.toThrow('metadata');
  expect(other.requests).toHaveLength(asked);
});

test('link-local addresses are forbidden in every spelling', () => {
  expect(['169.254.7.7', '::ffff:169.254.7.7', '::ffff:a9fe:707', 'fe80::7%eth0'].every(isMetadataAddress)).toBe(true);
  expect(['127.0.0.1', '10.0.0.1', '::1'].some(isMetadataAddress)).toBe(false);
});

test('neither a path nor a planted link takes a file out of the allocation', async () => {
  symlinkSync(place.top, `${place.root}/t/local/out`);
  for (const RelativeDest of ['../../x', 'local/out', 'local/out/x']) {
    await expect(place.fetch(`${server.url}/app`, { RelativeDest })).rejects.toThrow('escapes');
  }
  expect(readdirSync(place.top)).toEqual(['root']);
});

test("chown gives the files to the task's user", async () => {
  const owner = process.getuid() === 0 ? { uid: 1234, gid: 1234 } : { uid: process.getuid(), gid: process.getgid() };
  await place.fetch(`${server.url}/app`, { Chown: true, RelativeDest: 'local/new' }, { owner });
  for (const path of ['new', 'new/app']) expect(statSync(`${place.root}/t/local/${path}`)).toMatchObject(owner);
});
