// The routes that a node answers, with a real agent, API and reconciler in this process.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync, appendFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { FOREIGN_SECRET_HASH, type Allocation } from '#libs/domain';
import { Api } from '../api/testing/api.js';
import { Region } from '../api/testing/region.js';
import { ExecClient } from '../support/exec-client.js';
import { until } from '../support/until.js';
import { Agents } from './testing/agents.js';

const FIXED_META = { meta: { rack: 'r1', row: '7' } };
const MIB = 1024 * 1024;
let region: Region;
let api: Api;
let url: string;
let agents: Agents;
let alloc: Allocation;

const exec = (script, more = {}, options = {}) => ExecClient.open(url, alloc.id, script, more, options);
const inAlloc = (path) => agents.pathOf(alloc, path);
const fs = (verb, path, more = '') => api.get(`client/fs/${verb}/${alloc.id}?path=${encodeURIComponent(path)}${more}`);
const isGone = (pid) => !/^\s*[^Z\s]/.test(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`]).toString());

beforeAll(async () => {
  region = await Region.start();
  api = await Api.start(region, { directory: region.directory });
  url = `http://127.0.0.1:${api.running.port}`;
  agents = new Agents(region.log, region.directory);
  await agents.start('n1', [url], FIXED_META);
  alloc = await agents.run('exec sleep 3600');
});

afterAll(async () => {
  await agents.powerOff();
  await api.running.stop();
  await region.stop();
});

describe('exec', () => {
  test("a command has the task's environment, its own input and outputs, and an exit code", async () => {
    const client = await exec('cat; echo $NOMAD_ALLOC_ID >&2; exit 3', { ws_handshake: 'true' });
    client.send({ version: 1, auth_token: '' });
    client.send({});
    client.type('\x00\xff in', true);
    expect(await client.result()).toEqual({ stdout: '\x00\xff in', stderr: `${alloc.id}\n`, exitCode: 3 });
  });

  test('a terminal is resized', async () => {
    const client = await exec('while read line; do stty size; done', { tty: 'true' });
    for (const [height, width] of [
      [31, 101],
      [50, 132],
    ]) {
      client.send({ tty_size: { height, width } });
      client.type('\n');
      await until(() => client.output.stdout.includes(`${height} ${width}\r\n`));
    }
    client.type('\x04');
    expect(await client.result()).toMatchObject({ stderr: '', exitCode: 0 });
  });

  test('a reader that stalls holds up the command, and its input, and nothing is lost', async () => {
    const client = await exec('cat; touch copied');
    client.socket.pause();
    const piece = (index) => String(index % 10).repeat(MIB / 2);
    const pieces = Array.from({ length: 64 }, (_, index) => piece(index));
    for (const text of pieces) client.type(text);
    client.type('', true);
    let unsent = -1;
    await until(() => unsent === (unsent = client.socket.bufferedAmount), { pollMs: 500 });
    expect([unsent > 0, existsSync(inAlloc('t/copied'))]).toEqual([true, false]);
    client.socket.resume();
    expect((await client.result()).stdout === pieces.join('')).toBe(true);
  });

  test.each([
    ['quiet', 0],
    ['with input that the command does not read', 8],
  ])('the command ends when its client leaves, %s', async (_, frames) => {
    const client = await exec('sleep 3600 & echo $!; wait');
    const pid = await until(() => Number(client.output.stdout));
    for (let sent = 0; sent < frames; sent++) client.type('x'.repeat(MIB / 2));
    client.socket.terminate();
    await until(() => isGone(pid));
  });

  test('a missing program is named', async () => {
    const client = await exec(['/no/such/program']);
    expect(await client.result()).toMatchObject({ exitCode: 127, stderr: expect.stringContaining('/no/such/program') });
  });

  test('a bad frame closes the socket with its cause', async () => {
    const garbled = await exec('cat');
    garbled.send({ stdin: { data: '!' } });
    expect(await garbled.closed).toEqual([1011, expect.stringContaining('stdin.data')]);
    const rude = await exec('touch greeted', { ws_handshake: 'true' });
    rude.send({ version: 2 });
    expect(await rude.closed).toEqual([1011, expect.stringContaining('handshake')]);
    expect(existsSync(inAlloc('t/greeted'))).toBe(false);
  });

  test('a bad request, or a page of another origin, gets no socket', async () => {
    await expect(exec('true', {}, { origin: 'http://example.com' })).rejects.toThrow('403');
    await expect(exec('true', { task: 'other' })).rejects.toThrow('404');
    await expect(exec([])).rejects.toThrow('400');
    expect((await api.get(`client/allocation/${alloc.id}/exec?task=t&command=["ls"]`)).text).toMatch(/WebSocket/);
    expect(await (await exec('true', {}, { origin: url })).result()).toMatchObject({ exitCode: 0 });
  });

  test('another region forwards it', async () => {
    const eu = await Region.open('eu');
    const euApi = await Api.listen(eu, { directory: eu.directory }, { peers: new Map([['global', url]]) });
    const open = (id) => ExecClient.open(`http://127.0.0.1:${euApi.running.port}`, id, 'cat', { region: 'global' });
    await expect(open('none')).rejects.toThrow('404');
    const [client, left] = [await open(alloc.id), await open(alloc.id)];
    client.type('far', true);
    expect(await client.result()).toMatchObject({ stdout: 'far', exitCode: 0 });
    await euApi.running.stop();
    await left.closed;
    await eu.stop();
  });
});

describe('files', () => {
  test('are listed, described and read, whole or in part', async () => {
    const content = '0123456789'.repeat(60_000);
    writeFileSync(inAlloc('t/local/a b'), content, { mode: 0o600 });
    symlinkSync('a b', inAlloc('t/local/link'));
    const file = { Name: 'a b', IsDir: false, Size: content.length, FileMode: '-rw-------' };
    expect((await fs('ls', '/')).json).toMatchObject([{ Name: 'alloc', IsDir: true }, { Name: 't' }]);
    expect((await fs('ls', 't/local/')).json).toMatchObject([file, { Name: 'link', FileMode: 'Lrwxrwxrwx' }]);
    expect((await fs('stat', '/t/local/a b')).json).toMatchObject(file);
    expect((await fs('cat', 't/local/link')).text === content).toBe(true);
    expect((await fs('readat', 't/local/a b', '&offset=3&limit=4')).text).toBe('3456');
    expect((await fs('readat', 't/local/a b', '&offset=599998&limit=-1')).text).toBe('89');
    expect((await fs('readat', 't/local/a b', '&offset=700000')).text).toBe('');
  });

  test('a long directory is listed whole', async () => {
    mkdirSync(inAlloc('alloc/many'));
    const names = Array.from({ length: 2001 }, (_, index) => `f${index}`).sort();
    for (const name of names) writeFileSync(inAlloc(`alloc/many/${name}`), '');
    expect((await fs('ls', 'alloc/many')).json.map(({ Name }) => Name)).toEqual(names);
  });

  test('a followed file tells of growth, replacement and deletion', async () => {
    const [path, draft] = [inAlloc('alloc/f'), inAlloc('alloc/draft')];
    writeFileSync(path, 'old');
    const response = await fetch(`${url}/v1/client/fs/stream/${alloc.id}?path=alloc/f&origin=end&offset=2`);
    const steps = new Map([
      ['ld', () => appendFileSync(path, 'er')],
      ['er', () => (writeFileSync(draft, 'replaced'), renameSync(draft, path))],
      ['replaced', () => rmSync(path)],
    ]);
    const seen: string[] = [];
    for await (const text of response.body!.pipeThrough(new TextDecoderStream())) {
      for (const { Data, FileEvent } of text.match(/\{.+?\}/g)?.map((frame) => JSON.parse(frame)) ?? []) {
        seen.push(FileEvent ?? atob(Data));
        steps.get(seen.at(-1)!)?.();
      }
    }
    expect(seen).toEqual(['ld', 'er', 'file truncated', 'replaced', 'file deleted']);
  });

  test('secrets, and whatever is outside the allocation, are refused by any path', async () => {
    writeFileSync(inAlloc('t/secrets/key'), 'hush');
    const links = { secret: '../t/secrets/key', host: '/etc', up: '../../..', absolute: inAlloc('t/secrets') };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, inAlloc(`alloc/${name}`));
    const paths = ['t/secrets', '/t/secrets/key', 't/secrets/no/such', 't/local/../secrets/key', '../../node.json'];
    paths.push('alloc/secret', 'alloc/host/passwd', 'alloc/up/node.json', 'alloc/absolute/key');
    for (const path of paths) {
      for (const verb of ['ls', 'stat', 'cat', 'readat', 'stream']) {
        expect([verb, path, (await fs(verb, path)).status]).toEqual([verb, path, 403]);
      }
    }
  });

  test.each([
    ['cat', 'alloc/none', 404, 'no such file'],
    ['cat', 'stray', 404, 'no such file'],
    ['cat', 'alloc', 400, 'is a directory'],
    ['cat', 'alloc/pipe', 400, 'not a regular file'],
    ['ls', 'alloc/pipe', 400, 'not a directory'],
    ['stat', 'alloc/\0', 400, 'NUL'],
  ])('%s of %j is a %d', async (verb, path, status, cause) => {
    writeFileSync(inAlloc('stray'), '');
    if (!existsSync(inAlloc('alloc/pipe'))) execFileSync('mkfifo', [inAlloc('alloc/pipe')]);
    expect(await fs(verb, path)).toMatchObject({ status, text: expect.stringContaining(cause) });
  });
});

describe('usage', () => {
  test('is measured for a task and for its host', async () => {
    const busy = await agents.run('until [ -e rest ]; do :; done; exec sleep 3600');
    const read = () => api.read(`client/allocation/${busy.id}/stats`);
    const usage = await until(() => read().then((got) => got.Tasks.t.ResourceUsage.CpuStats.Percent > 0 && got));
    const host = await api.read(`client/stats?node_id=${busy.nodeId}`);
    writeFileSync(agents.pathOf(busy, 't/rest'), '');
    expect(usage.ResourceUsage).toEqual(usage.Tasks.t.ResourceUsage);
    expect(usage.ResourceUsage.MemoryStats.RSS).toBeGreaterThan(0);
    expect(Math.min(host.Memory.Used, host.DiskStats[0].Size, host.CPU.length, host.Uptime)).toBeGreaterThan(0);
    await until(async () => (await read()).ResourceUsage.CpuStats.Percent === 0);
  });
});

describe('node meta', () => {
  const apply = (Meta) => api.send('POST', 'client/metadata', { NodeID: alloc.nodeId, Meta });
  const shown = async () => (await api.read(`node/${alloc.nodeId}`)).Meta;

  test('is set and unset, wakes a blocked job, and outlasts a restart of the agent', async () => {
    const jobId = await agents.register('exec sleep 3600', {
      Constraints: [{ LTarget: '${meta.gpu.model}', Operand: '=', RTarget: 'big' }],
    });
    expect(agents.copies(jobId)).toEqual([]);
    const Meta = { row: '7', 'gpu.model': 'big' };
    const answer = { Meta, Dynamic: { rack: null, 'gpu.model': 'big' }, Static: FIXED_META.meta };
    expect((await apply({ 'gpu.model': 'big', rack: null, never: null })).json).toEqual(answer);
    expect(await shown()).toEqual(Meta);
    await agents.untilRunning(jobId);

    await agents.stop('n1');
    await until(async () => (await api.get('client/stats')).status === 404);
    expect((await apply({ lost: '1' })).status).toBe(503);
    await agents.start('n1', [url], FIXED_META);
    expect(await until(() => api.read('client/metadata'))).toEqual(answer);
    expect(await shown()).toEqual(Meta);
  });

  test('changes that come together are all recorded', async () => {
    const keys = Array.from({ length: 30 }, (_, index) => `k${index}`);
    const applyAndRead = async (key) => [(await apply({ [key]: key })).status, (await shown())[key]];
    expect(await Promise.all(keys.map(applyAndRead))).toEqual(keys.map((key) => [200, key]));
    expect(await shown()).toEqual((await api.read('client/metadata')).Meta);
  });

  test.each([{}, { 'a b': '1' }, { a: 1 }, { a: '\0' }, { a: 'x'.repeat(70_000) }])(
    'refuses bad meta (%#)',
    async (meta) => {
      const before = await shown();
      expect([(await apply(meta)).status, await shown()]).toEqual([400, before]);
    },
  );
});

test('a node without an agent has no usage, and must then be named', async () => {
  const profile = { ...agents.node('n1')!, name: 'foreign' };
  await region.send({ type: 'RegisterNode', nodeId: 'f', secretHash: FOREIGN_SECRET_HASH, profile, reports: [] });
  expect(await api.get('client/stats?node_id=f')).toMatchObject({
    status: 404,
    text: expect.stringMatching(/no agent/),
  });
  expect((await api.get('client/stats')).status).toBe(400);
});
