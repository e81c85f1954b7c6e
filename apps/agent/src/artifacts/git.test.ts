import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { useAllocationDirectory } from '../testing/artifacts.js';
import { useFileServer } from '../testing/file-server.js';

const server = useFileServer();
const place = useAllocationDirectory();
const COMMIT = 'commit() { git -c user.name=t -c user.email=t@t.test commit -qm x; }';
const remote = (rest = '') => `git::${server.url}/git/app${rest}`;

// Git's own server, as a CGI program.
server.routes.set('git', (request, response) => {
  const [path, QUERY_STRING = ''] = request.url.split('?');
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: place.top,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol'],
    PATH_INFO: path.slice('/git'.length),
    QUERY_STRING,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
  };
  const backend = execFile('git', ['http-backend'], { env, encoding: 'latin1' }, (_error, output) => {
    const head = output.slice(0, output.indexOf('\r\n\r\n'));
    const headers = Object.fromEntries(head.split('\r\n').map((line) => line.split(': ')));
    response.writeHead(parseInt(headers.Status ?? '200'), headers).end(output.slice(head.length + 4), 'latin1');
  });
  request.pipe(backend.stdin.on('error', () => undefined));
});

beforeEach(() => {
  place.sh(`${COMMIT}; git init -qb main app; cd app; mkdir conf
    printf 1 > conf/v; git add .; commit; git tag v1; printf 2 > conf/v; git add .; commit`);
});

test('a repository comes at its head, a tag or a commit, whole or in part', async () => {
  const first = String(place.sh('git -C app rev-parse v1')).trim();
  await place.fetch(remote(), { RelativeDest: 'head' });
  await place.fetch(remote('//conf?ref=v1'), { RelativeDest: 'tag' });
  await place.fetch(remote(), { RelativeDest: 'commit', GetterOptions: { ref: first, depth: '1' } });
  await place.fetch(remote('?ref=main&depth=1'), { RelativeDest: 'shallow' });
  expect(['head/conf/v', 'tag/v', 'commit/conf/v', 'shallow/conf/v'].map(place.read)).toEqual(['2', '1', '1', '2']);
  expect(['head', 'shallow'].map((name) => existsSync(`${place.root}/t/${name}/.git/shallow`))).toEqual([false, true]);
});

test('a repository that has moved is followed, with headers for its own server', async () => {
  server.routes.set('old', (request, response) =>
    response.writeHead(301, { location: request.url.replace('old', 'git') }).end(),
  );
  await place.fetch(`git::${server.url}/old/app`, { GetterHeaders: { 'X-Token': 'yes' } });
  expect([place.read('local/conf/v'), server.requests.at(-1).headers['x-token']]).toEqual(['2', 'yes']);
});

test("submodules come too, but not from the node's own files", async () => {
  const declare = (url) =>
    place.sh(`${COMMIT}; git init -q outer; cd outer; printf '[submodule "s"]\npath = s\nurl = ${url}\n' > .gitmodules
      git add .gitmodules; git update-index --add --cacheinfo 160000,$(git -C ../app rev-parse v1),s; commit`);
  declare('../app');
  await place.fetch(`git::${server.url}/git/outer`);
  expect(place.read('local/s/conf/v')).toBe('1');
  declare(`${place.top}/app`);
  await expect(place.fetch(`git::${server.url}/git/outer`)).rejects.toThrow('not a URL');
});

test('a failure names its cause and no password, and leaves nothing', async () => {
  const error = await place.fetch(remote('-none').replace('://', '://me:hunter2@')).catch((each) => each);
  expect(error.message).toMatch(/not found/);
  expect(error.message).not.toContain('hunter2');
  await expect(place.fetch(remote('?ref=none'))).rejects.toThrow(/git failed.*none/);
  await expect(place.fetch(remote(), {}, { isForbidden: () => true })).rejects.toThrow('metadata');
  place.sh(`${COMMIT}; cd app; ln -s "${place.top}" out; git add .; commit`);
  await expect(place.fetch(remote())).rejects.toThrow('"out" escapes');
  expect(readdirSync(`${place.root}/t/local`)).toEqual([]);
});
