import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Api } from './testing/api.js';
import { Region } from './testing/region.js';

const [OLD, NEW] = ['o'.repeat(32), 'n'.repeat(32)];
const rings = [[OLD], [OLD]];
let region: Region;
let apis: Api[] = [];

beforeAll(async () => {
  region = await Region.start();
  const start = (_, at: number) =>
    Api.start(region, { directory: join(region.directory, `db-${at}`) }, { variablesKeys: () => rings[at] } as object);
  apis = await Promise.all(rings.map(start));
});

afterAll(async () => {
  await Promise.all(apis.map((api) => api.running.stop()));
  await region.stop();
});

const keysOf = async (api: Api) =>
  (await api.read('operator/keyring/keys')).map((key) => [
    key.State,
    key.Variables,
    key.Needed,
    key.MissingFrom.length,
  ]);

test('two APIs that get a new key at different times can always read what the other wrote', async () => {
  const [first, second] = apis as [Api, Api];
  const rotate = () => first.send('PUT', 'operator/keyring/rotate');
  const before = await first.put('var/before', { Items: { x: '1' } });
  expect(await rotate()).toMatchObject({ status: 400, text: expect.stringContaining('drover keyring add') });

  rings[0] = [OLD, NEW];
  const refused = rotate();
  await keysOf(first);
  const between = await first.put('var/between', { Items: { x: '2' } });
  expect(await second.read('var/between')).toEqual(between);
  expect(await keysOf(first)).toEqual([
    ['active', 2, true, 0],
    ['prepublished', 0, true, 1],
  ]);
  expect(await refused).toMatchObject({ status: 409, text: expect.stringContaining('has not reached the API on') });

  rings[1] = [OLD, NEW];
  await keysOf(second);
  const after = await second.put('var/after', { Items: { x: '3' } });
  expect(await keysOf(second)).toEqual([
    ['inactive', 2, true, 0],
    ['active', 1, true, 0],
  ]);
  expect((await rotate()).json).toMatchObject({ Reencrypted: 2, Key: { Variables: 3 } });
  expect(await keysOf(second)).toEqual([
    ['inactive', 0, false, 0],
    ['active', 3, true, 0],
  ]);

  [rings[0], rings[1]] = [[NEW], [OLD]];
  expect((await keysOf(first)).length).toBe(1);
  for (const variable of [before, between, after]) expect(await first.read(`var/${variable.Path}`)).toEqual(variable);
  expect((await keysOf(second))[0].slice(0, 3)).toEqual(['missing', 3, true]);
  expect((await second.send('PUT', 'var/late', { Items: { x: '4' } })).text).toContain('Give it that key');
});
