import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { Source } from '../../apps/cli/src/import/source.js';
import { transferAll } from '../../apps/cli/src/import/transfer.js';
import { Remote } from '../../apps/cli/src/remote/remote.js';
import { EXPORTS, OLD_DOCUMENTS } from '../../libs/domain/src/import/testing/samples.js';
import { TEST_TIMEOUT_MS } from './testing/region.js';
import { Site } from './testing/site.js';

jest.setTimeout(TEST_TIMEOUT_MS);
// Imports go to a follower, which must have its authority make their pools and namespaces.
const [us, eu] = [new Site('us'), new Site('eu')];
const [job, node, alloc] = ['job', 'node', 'allocation'].map((type) => OLD_DOCUMENTS[type][0].nomad);

beforeAll(async () => {
  await Promise.all([us.link.connect(), eu.link.connect()]);
  await Promise.all([us.start('us', [eu]), eu.start('us', [us])]);
  await eu.untilReplication(({ CaughtUp }) => CaughtUp);
});

afterAll(() => Promise.all([us, eu].map((site) => site.stop().finally(() => site.link.cut()))));

test('the ordinary routes serve what was given, upcast', async () => {
  const { api } = eu;
  const shared = [{ IP: '10.0.0.5', ReservedPorts: [{ Label: 'admin', Value: 81 }] }];
  const given = {
    ...alloc,
    Job: job,
    TaskResources: { server: { ...alloc.TaskResources.server, CPU: 77 } },
    SharedResources: { DiskMB: 123, Networks: shared },
  };
  const body = { Jobs: [{ ...job, ID: 'old' }], Nodes: [node], Allocations: [{ ...given, JobID: 'old' }] };
  const first = await api.ok('POST', 'operator/import', body);
  expect(first).toMatchObject({ Imported: { Jobs: 1, Nodes: 1, Allocations: 1 }, Errors: [] });

  const shown = await api.read(`allocation/${alloc.ID}`);
  expect(shown).toMatchObject({
    Namespace: 'default',
    NodeName: 'old-1',
    ClientStatus: 'complete',
    Job: { Namespace: 'default', NodePool: 'default' },
    AllocatedResources: {
      Tasks: {
        server: { Cpu: { CpuShares: 77 }, Memory: { MemoryMB: 32 }, Networks: [{ Device: 'eth0', MBits: 10 }] },
      },
      Shared: { DiskMB: 123, Networks: shared },
    },
    Resources: { CPU: 77, MemoryMB: 32, DiskMB: 123 },
  });
  expect(await api.read(`node/${node.ID}/allocations`)).toEqual([shown]);
  for (const list of ['allocations', 'job/old/allocations']) expect(await api.ids(list)).toEqual([alloc.ID]);
  expect(await api.read(`node/${node.ID}`)).toMatchObject({
    Status: 'down',
    SchedulingEligibility: 'ineligible',
    NodePool: 'default',
    NodeResources: { Cpu: { CpuShares: 4000 }, Memory: { MemoryMB: 8192 }, Disk: { DiskMB: 9000 } },
    ReservedResources: { Cpu: { CpuShares: 100 }, Memory: { MemoryMB: 256 } },
  });
  expect(await api.read('job/old')).toMatchObject({ Stop: true, Status: 'dead', Version: 0 });

  const again = await api.ok('POST', 'operator/import', body);
  expect(again).toMatchObject({ Unchanged: first.Imported, Index: first.Index });
});

test("a bare allocation's job has its group and tasks, which the CLI looks up", async () => {
  const bare = { ID: 'bare', JobID: 'gone', TaskGroup: 'g', TaskResources: { t: { CPU: 5 } } };
  await eu.api.put('operator/import', { Allocations: [bare] });
  expect(await eu.api.read('allocation/bare')).toMatchObject({
    Job: { ID: 'gone', TaskGroups: [{ Name: 'g', Tasks: [{ Name: 't' }] }] },
    TaskStates: { t: { State: 'dead' } },
  });
});

test.each([
  [[], 'expected object'],
  [{ Job: job }, 'not "Job"'],
  [{ Jobs: [job], Nodes: {} }, 'Nodes: expected array'],
  [{ Jobs: [job], Allocations: [{ JobID: 'web' }] }, 'Allocations[0]: expected an object with ID'],
])('a malformed body is a 400 and changes nothing (%#)', async (body, cause) => {
  expect(await eu.api.send('POST', 'operator/import', body)).toMatchObject({
    status: 400,
    text: expect.stringContaining(cause),
  });
  expect((await eu.api.get('job/web')).status).toBe(404);
});

test('an object that cannot be taken is named, with the reason', async () => {
  expect(await eu.api.put('operator/import', { Nodes: [{ ID: 'bad', Resources: { CPU: -1 } }] })).toMatchObject({
    Refused: { Nodes: 1 },
    Errors: [{ Type: 'Node', Name: 'bad', Message: expect.stringContaining('Resources.CPU') }],
  });
});

/** Plays back a real server's answers, one list entry to a page. */
function recordedNomad(lists) {
  const routes = {
    'node/pools': lists.NodePools,
    namespaces: lists.Namespaces,
    jobs: lists.Jobs,
    nodes: lists.Nodes,
    allocations: lists.Allocations,
  };
  return createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://nomad');
    if (request.headers['x-nomad-token'] !== 'secret') return void response.writeHead(403).end('Permission denied');
    const [path, wanted] = [pathname.slice('/v1/'.length), searchParams.get('namespace') ?? 'default'];
    const visible = (list) => list.filter(({ Namespace }) => !Namespace || wanted === '*' || Namespace === wanted);
    const [kind, id] = path.split('/');
    if (!routes[path])
      return void response.end(JSON.stringify(visible(routes[`${kind}s`]).find(({ ID }) => ID === id)));
    const [all, at] = [visible(routes[path]), Number(searchParams.get('next_token'))];
    if (at + 1 < all.length) response.setHeader('X-Nomad-NextToken', at + 1);
    response.end(JSON.stringify(all.slice(at, at + 1)));
  });
}

test('drover import copies every page of every namespace, after a dry run that copies nothing', async () => {
  const server = recordedNomad(EXPORTS['1.11.3']);
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  async function run(dryRun, token = 'secret') {
    const lines = [];
    const source = new Source(new Remote({ address: `http://127.0.0.1:${server.address().port}`, token }));
    const target = new Remote({ address: `http://127.0.0.1:${eu.api.running.port}` });
    const refused = await transferAll({ source, target, start: false, dryRun, print: (line) => lines.push(line) });
    return { refused, lines };
  }
  try {
    await expect(run(false, 'wrong')).rejects.toThrow(/403.*--from-token/);
    expect(await run(true)).toEqual({
      refused: 0,
      lines: expect.arrayContaining(['jobs: 2 to import, 0 unchanged, 0 refused']),
    });
    expect(await us.pools()).not.toContain('gpu');
    expect((await run(false)).lines).toEqual([
      'node pools: 1 imported, 2 unchanged, 0 refused',
      'namespaces: 1 imported, 1 unchanged, 0 refused',
      'jobs: 2 imported, 0 unchanged, 0 refused',
      'nodes: 1 imported, 0 unchanged, 0 refused',
      'allocations: 1 imported, 0 unchanged, 0 refused',
    ]);
    expect(await us.pools()).toContain('gpu');
    expect(await eu.api.read('job/once?namespace=team')).toMatchObject({ Stop: true, Region: 'eu' });
  } finally {
    server.closeAllConnections();
    server.close();
  }
});
