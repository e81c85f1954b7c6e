import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { Keyring } from '../../apps/api/src/variables/keyring.js';
import { until } from '../support/until.js';
import { Api } from './testing/api.js';
import { Region, TEST_TIMEOUT_MS } from './testing/region.js';

jest.setTimeout(TEST_TIMEOUT_MS);
const KEY = 'k'.repeat(32);
let region: Region;
let api: Api;

const start = (key: string) =>
  Api.start(region, { directory: region.directory }, { variablesKeys: () => [key] } as object);
const paths = async (route: string) => (await api.read(route)).map(({ Path }) => Path);

beforeAll(async () => {
  region = await Region.start();
  api = await start(KEY);
});

afterAll(async () => {
  await api.running.stop();
  await region.stop();
});

test('check-and-set answers 409 with the current variable, and a purge 204', async () => {
  const first = await api.put('var/cas/a?cas=0', { Items: { constructor: 'é\0' } });
  expect(first).toMatchObject({ Namespace: 'default', Path: 'cas/a', Items: { constructor: 'é\0' } });
  expect(await api.read('var/cas/a')).toEqual(first);
  expect(await api.send('PUT', 'var/cas/a?cas=0', { Items: { x: '2' } })).toMatchObject({ status: 409, json: first });
  expect(await api.send('DELETE', 'var/cas/a?cas=1')).toMatchObject({ status: 409, json: first });
  expect(await api.send('DELETE', 'var/cas/none?cas=1')).toMatchObject({ status: 409, json: { ModifyIndex: 0 } });

  const route = `var/cas/a?cas=${first.ModifyIndex}`;
  const racers = await Promise.all(['a', 'b', 'c'].map((x) => api.send('POST', route, { Items: { x } })));
  expect(racers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409, 409]);
  expect(await api.send('DELETE', 'var/cas/a')).toMatchObject({ status: 204, text: '' });
  expect(await api.send('DELETE', 'var/cas/a')).toMatchObject({ status: 204 });
  expect(await api.get('var/cas/a')).toMatchObject({ status: 404, text: 'variable not found' });
});

test('lists have no items, and go by prefix, filter, page and namespace', async () => {
  await api.put('namespace/other', {});
  for (const path of ['list/b', 'list/a', 'list/c?namespace=other'])
    await api.put(`var/${path}`, { Items: { x: '1' } });
  const page = await api.get('vars?prefix=list/&per_page=1');
  expect(page.json).toEqual([expect.not.objectContaining({ Items: expect.anything() })]);
  expect(await paths(`vars?prefix=list/&next_token=${String(page.headers['x-nomad-nexttoken'])}`)).toEqual(['list/b']);
  expect(await paths('vars?prefix=list&namespace=*')).toEqual(['list/a', 'list/b', 'list/c']);
  expect(await paths(`vars?filter=${encodeURIComponent('Path == "list/a"')}`)).toEqual(['list/a']);
  expect((await api.send('DELETE', 'namespace/other')).text).toContain('has variables');
});

test('a read blocks until its variable changes', async () => {
  const blocked = api.read(`var/awaited?index=${region.index}`);
  await api.untilBlocked(1);
  await api.put('var/awaited', { Items: { x: '1' } });
  expect((await blocked).Items).toEqual({ x: '1' });
});

test.each([
  ['var/', { Items: { x: '1' } }, 'path'],
  ['var/a.b', { Items: { x: '1' } }, 'invalid path'],
  [`var/${'a'.repeat(129)}`, { Items: { x: '1' } }, 'invalid path'],
  ['var/nomad/x', { Items: { x: '1' } }, 'reserved'],
  ['var/a?namespace=none', { Items: { x: '1' } }, 'does not exist'],
  ['var/a', { Items: {} }, 'missing required Items'],
  ['var/a', { Items: { x: 1 } }, 'Items.x'],
  ['var/a', { Items: { x: 'x'.repeat(65_536) } }, '64 KiB'],
  ['var/a?lock-acquire', { Lock: { TTL: '1s' } }, 'TTL'],
  ['var/a?lock-renew', {}, 'Lock.ID'],
])('bad input %# is refused', async (route, body, cause) => {
  expect(await api.send('PUT', route, body)).toMatchObject({ status: 400, text: expect.stringContaining(cause) });
});

test('a lock keeps others out until it is released', async () => {
  const { Lock } = await api.put('var/lock?lock-acquire', { Lock: { TTL: '1h' } });
  const taken = await api.send('PUT', 'var/lock?lock-acquire', {});
  expect([taken.status, taken.json.Lock]).toEqual([409, undefined]);
  expect((await api.put('var/lock?lock-renew', { Lock })).Lock).toEqual(Lock);
  expect((await api.put('var/lock?lock-release', { Lock })).Lock).toBeUndefined();
  await api.put('var/lock?lock-acquire', {});
});

test('a list stops showing a lock once it has lapsed', async () => {
  await api.put('var/lapsing', { Items: { x: '1' } });
  const { namespace, path, sealed } = region.log.state.variables.get('default/lapsing')!;
  // Shorter than the API allows.
  const lock = { id: 'brief', ttlMs: 1000, delayMs: 0 };
  const variable = { namespace, path, sealed, heldKeyIds: [sealed.keyId], expectedIndex: null };
  await region.send({ type: 'PutVariable', ...variable, lock, acquires: true });
  expect(region.log.state.variables.get('default/lapsing')?.lock).toMatchObject(lock);
  await until(async () => (await api.read('vars?prefix=lapsing'))[0].Lock === undefined);
});

test('sealed items open only under their own name and key', () => {
  const name = { namespace: 'default', path: 'a' };
  const keyring = new Keyring(() => [KEY]);
  const sealed = keyring.seal(name, new Map([['x', '1']]), keyring.ids[0]!);
  expect(keyring.open({ ...name, sealed }).get('x')).toBe('1');
  expect(() => keyring.open({ ...name, path: 'b', sealed })).toThrow('cannot be decrypted');
  expect(() => keyring.open({ ...name, namespace: 'b', sealed })).toThrow('cannot be decrypted');
  expect(() => new Keyring(() => ['w'.repeat(32)]).open({ ...name, sealed })).toThrow('Give it that key');
});

test('no item is in any file of the log or the database, and without the key there are no variables', async () => {
  await api.put('var/findable-path', { Items: { 'hidden-name': 'hidden-value' } });
  await api.read('var/findable-path');
  await api.running.stop();
  const files = readdirSync(region.directory, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const contents = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name)));
  const holding = (text: string) => contents.filter((bytes) => bytes.includes(text)).length;
  expect(holding('findable-path')).toBeGreaterThan(1);
  expect([holding('hidden-'), holding(KEY)]).toEqual([0, 0]);

  api = await Api.listen(region, { directory: region.directory });
  for (const answer of [await api.get('vars'), await api.send('PUT', 'var/a', { Items: { x: '1' } })]) {
    expect(answer).toMatchObject({ status: 501, text: expect.stringContaining('--variables-key-file') });
  }
});
