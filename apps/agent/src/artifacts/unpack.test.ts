import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { pack } from 'tar-stream';
import { useAllocationDirectory } from '../testing/artifacts.js';
import { useFileServer } from '../testing/file-server.js';
import { ARTIFACT_LIMITS } from './limits.js';

const server = useFileServer();
const place = useAllocationDirectory();
const TREE = 'mkdir -p s/app-1/bin; cd s; printf run > app-1/bin/run; chmod 4755 app-1/bin/run; ln -s bin/run app-1/go';

function served(name, body) {
  server.routes.set(name, body);
  return `${server.url}/${name}`;
}

function tarOf(entries) {
  const tar = pack();
  for (const entry of entries) tar.entry(entry, entry.type ? undefined : 'text');
  tar.finalize();
  return buffer(tar);
}

test.each([
  ['tar', 'tar c .'],
  ['tar.gz', 'tar cz app-1'],
  ['tgz', 'tar cz --format=pax .'],
  ['tar.bz2', 'tar cj .'],
  ['tar.xz', 'tar cJ .'],
  ['tar.zst', 'tar c . | zstd'],
  ['zip', 'zip -qry ../z.zip .; cat ../z.zip'],
])('a %s is unpacked with its modes and links, and a damaged one fails', async (extension, command) => {
  const archive = place.sh(`${TREE}; ${command}`);
  await expect(place.fetch(served(`a.${extension}`, archive.subarray(0, 100)))).rejects.toThrow('failed to download');
  await place.fetch(served(`a.${extension}`, archive));
  expect(place.read('local/app-1/go')).toBe('run');
  expect(statSync(`${place.root}/t/local/app-1/bin/run`).mode & 0o7777).toBe(0o755);
});

test.each([
  ['gz', 'gzip'],
  ['bz2', 'bzip2'],
  ['xz', 'xz'],
  ['zst', 'zstd'],
])('a .%s is one file', async (extension, program) => {
  await place.fetch(served(`one.${extension}`, place.sh(`printf text | ${program}`)));
  expect(place.read('local/one')).toBe('text');
});

test('options pick a part, a single file, or the archive itself; trees merge', async () => {
  const url = served('a.tgz', place.sh(`${TREE}; tar cz .`));
  await place.fetch(`${url}?archive=false`, { RelativeDest: 'local/bin' });
  await place.fetch(`${url}//app-*`);
  await place.fetch(`${url}//app-1/bin`, { GetterMode: 'file', RelativeDest: 'local/single' });
  expect(readdirSync(`${place.root}/t/local/bin`)).toEqual(['a.tgz', 'run']);
  expect(place.read('local/single')).toBe('run');
  await expect(place.fetch(`${url}//app-1`, { GetterMode: 'file' })).rejects.toThrow('exactly one file');
});

const link = (name, linkname, type = 'symlink') => ({ name, linkname, type });

test.each([
  ['a path that climbs', () => [{ name: '../../../x' }], 'escapes'],
  ['an absolute path', () => [{ name: `${place.top}/x` }], 'escapes'],
  ['a link out', () => [link('a', place.top)], 'escapes'],
  ['a link that climbs', () => [link('d/a', '../../x')], 'escapes'],
  ['links that climb together', () => [link('d/a', '..'), link('b', 'd/a/..')], 'escapes'],
  ['a file beneath a link', () => [link('a', place.top), { name: 'a/x' }], 'already exists'],
  ['a hard link out', () => [link('a', '../archive', 'link')], 'escapes'],
  ['a device', () => [{ name: 'a', type: 'character-device' }], 'not a plain file'],
])('an archive with %s is refused whole', async (_name, entries, cause) => {
  await expect(place.fetch(served('bad.tar', await tarOf([{ name: 'fine' }, ...entries()])))).rejects.toThrow(cause);
  expect([readdirSync(place.top), readdirSync(`${place.root}/t/local`)]).toEqual([['root'], []]);
});

test('a zip cannot climb either', async () => {
  const zip = place.sh('mkdir s; touch x; cd s; zip -q ../z.zip ../x; cat ../z.zip');
  await expect(place.fetch(served('bad.zip', zip))).rejects.toThrow('invalid relative path');
});

test('a bomb meets the limits', async () => {
  const limits = { ...ARTIFACT_LIMITS, maxBytes: 100_000, maxEntries: 2 };
  const big = served('big.xz', place.sh('head -c 3000000 /dev/zero | xz -0'));
  await expect(place.fetch(big, {}, { limits })).rejects.toThrow('more than 100000 bytes');
  const many = served('many.tar', await tarOf([{ name: 'a' }, link('b', 'a', 'link'), { name: 'c' }]));
  await expect(place.fetch(many, {}, { limits })).rejects.toThrow('more than 2 files');
});

test.each([
  ['a.tar.xz', 'xz'],
  ['a.bz2', 'bzip2'],
  ['a.tar.zst', 'zstd'],
  ['a.git', 'git'],
])('a node that lacks the program for %s names it', async (name, program) => {
  // A real process, since Jest's copy of the environment is not the one that children get.
  const source = `${program === 'git' ? 'git::' : ''}${served(name, 'x')}`;
  const script = `
    const { fetchArtifact } = await import('./dist/apps/agent/src/artifacts/fetch-artifact.js');
    const [GetterSource, root] = process.argv.slice(1);
    const spec = { GetterSource, GetterOptions: {}, GetterHeaders: {}, GetterMode: 'any', RelativeDest: 'local/' };
    const order = { root, task: 't', staging: root + '.new', abort: new AbortController().signal, fill: String };
    await fetchArtifact(spec, order).catch((error) => console.log(error.message));`;
  const args = ['--input-type=module', '-e', script, source, place.root];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { PATH: place.top } });
  expect(stdout).toContain(`this node has no ${program} program: install it`);
});
