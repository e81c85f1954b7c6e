import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import type { ApiOptions } from '#apps/api';
import { MAX_OPEN_STREAMS } from '../../../apps/api/src/history/event-streams.js';
import { until } from '../../support/until.js';
import { Api } from './api.js';
import { jobFile, Region, service, TEST_TIMEOUT_MS } from './region.js';
import { Stream } from './stream.js';

type Entry = { Index: number; Time: string; Type: string; Actor: string; Cause: string; Summary: string };
const types = (entries: Entry[]) => entries.map(({ Type }) => Type);

/** What the history routes must do on PGlite and on Postgres alike. The tests share one story. */
export function historySuite(databaseOf: (region: Region) => ApiOptions['database']): void {
  jest.setTimeout(TEST_TIMEOUT_MS);
  let region: Region;
  let api: Api;
  let live: Stream;
  let nodeId: string;
  let allocId: string;
  let replacementId: string;
  let whyReplaced: Entry[];
  let endIndex: number;
  /** What the ordinary routes answered, and when. */
  const seen: { route: string; index: number; status: number; text: string }[] = [];

  async function look(): Promise<void> {
    await region.settle('web');
    const routes = ['job/web', 'job/web/summary', `node/${nodeId}`, `allocation/${allocId}`, 'node/pool/edge'];
    for (const route of routes) {
      const { status, text } = await api.get(route);
      seen.push({ route, index: region.index, status, text });
    }
  }

  const mark = () => region.send({ type: 'ApplyPool', name: `mark-${region.index}`, description: '', meta: {} });
  const replay = async (query: string) => (await Stream.open(api, `${query}&topic=NodePool`)).through(endIndex);

  beforeAll(async () => {
    region = await Region.start();
    api = await Api.start(region, databaseOf(region));
    live = await Stream.open(api, 'namespace=*');
    nodeId = await region.addNode('old');
    await api.put('jobs', { Job: jobFile('web') });
    allocId = region.liveCopies('web')[0]!.id;
    await region.report(allocId, { services: [service('shop')] });
    await look();
    await region.addNode('new');
    await api.put('node/pool/edge', { Description: 'first' });
    await api.put('jobs', { Job: jobFile('web', { Priority: 60 }) });
    await look();
    await api.put(`node/${nodeId}/drain`, {
      DrainSpec: { Deadline: 3600e9 },
      Meta: { message: 'kernel "6" \0 upgrade' },
    });
    await until(async () => {
      await region.settle('web');
      return region.log.state.nodes.get(nodeId)?.drain === null;
    });
    replacementId = region.liveCopies('web')[0]!.id;
    whyReplaced = (await api.read(`allocation/${replacementId}/why`)).Chain;
    await api.put('node/pool/edge', { Description: 'second' });
    await look();
    await api.ok('DELETE', 'job/web?purge=true');
    await api.ok('DELETE', 'node/pool/edge');
    await look();
    await api.put(`node/${nodeId}/purge`);
    await api.put('system/gc');
    await look();
    await api.put('namespace/team', { Name: 'team' });
    await api.put('jobs', { Job: jobFile('many', { Namespace: 'team', count: 30 }) });
    endIndex = await mark();
  });

  afterAll(async () => {
    await api.running.stop();
    await region.stop();
  });

  describe('at', () => {
    test('shows what each route answered then, also once the object is gone', async () => {
      expect(seen.slice(-5).map(({ status }) => status)).toEqual([404, 404, 404, 404, 404]);
      for (const { route, index, status, text } of seen) {
        const then = await api.get(`${route}?at=${index}`);
        expect([route, index, then.status, then.json ?? then.text]).toEqual([
          route,
          index,
          status,
          status === 200 ? JSON.parse(text) : text,
        ]);
      }
    });

    test('takes a time in any of its spellings', async () => {
      const [created]: Entry[] = await api.read('history?pool=edge');
      const timeMs = Date.parse(created!.Time);
      const inParis = new Date(timeMs + 3_600_000).toISOString().replace('Z', '+01:00');
      for (const at of [created!.Time, inParis, encodeURIComponent(inParis), `${timeMs}000000`]) {
        expect((await api.read(`node/pool/edge?at=${at}`)).Description).toBe('first');
      }
      expect((await api.get('node/pool/default?at=2001-01-01T00:00:00Z')).status).toBe(404);
    });

    test.each([
      ['GET', 'job/web?at=yesterday', 'expected an index'],
      ['GET', 'job/web?at=-1', 'expected an index'],
      ['GET', 'job/web?at=2030-02-30T00:00:00Z', 'expected an index'],
      ['GET', 'job/web?at=', 'needs one value'],
      ['GET', 'job/web?at=99999999', 'in the future'],
      ['GET', 'jobs?at=1', 'works only'],
      ['GET', 'event/stream?at=1', 'works only'],
      ['DELETE', 'job/many?namespace=team&at=1', 'works only'],
    ])('%s %s is refused', async (method, route, text) => {
      expect(await api.send(method, route)).toMatchObject({ status: 400, text: expect.stringContaining(text) });
    });
  });

  describe('availability', () => {
    const countsOf = ({ Samples }: { Samples: { Available: number }[] }) => Samples.map(({ Available }) => Available);

    test("counts a drain's copies commit by commit, also once they are collected", async () => {
      const where = { NodePool: 'charted', count: 2 };
      const drained = await region.addNode('leaving', { pool: 'charted' });
      await region.run(jobFile('charted', where));
      await region.settle('charted');
      expect((await api.get(`availability?node=${drained}`)).status).toBe(404);
      await region.addNode('staying', { pool: 'charted' });
      // So that the drain is not in the same millisecond as what came before it.
      const settledMs = region.log.state.position.timeMs;
      await until(() => region.log.nowMs() > settledMs, { pollMs: 1 });
      const { ID } = await api.put('drains', { NodeIDs: [drained] });
      await until(async () => {
        await region.settle('charted');
        return (await api.read(`drain/${ID}`)).Status === 'complete';
      });
      await region.settle('charted');
      const { Groups } = await api.read(`availability?drain=${ID}`);
      expect(Groups).toMatchObject([{ JobID: 'charted', Count: 2 }]);
      expect(countsOf(Groups[0])).toEqual([2, 1, 2, 1, 2]);

      await api.put('system/gc');
      expect(await api.ids(`node/${drained}/allocations`)).toEqual([]);
      expect(await api.read(`availability?node=${drained}`)).toMatchObject({ Groups, Truncated: false });
    });

    test.each([
      ['', 400],
      ['node=a&drain=b', 400],
      ['deployment=nothing', 404],
    ])('?%s answers %d', async (query, status) => expect((await api.get(`availability?${query}`)).status).toBe(status));
  });

  describe('history and why', () => {
    test('a collected allocation, and its replacement, lead back to the drain', async () => {
      const { Chain } = await api.read(`allocation/${allocId}/why`);
      expect(types(Chain)).toEqual(['AllocationStopped', 'MigrationStarted', 'DrainSet']);
      expect(Chain[2]).toEqual({
        Index: expect.any(Number),
        Time: expect.stringMatching(/^\d{4}-.*Z$/),
        Type: 'DrainSet',
        Actor: 'anonymous@127.0.0.1',
        Cause: 'SetDrain',
        Summary: 'Node old was told to drain with a deadline of 1h: kernel "6" \0 upgrade',
      });
      expect(whyReplaced).toEqual([expect.objectContaining({ Type: 'AllocationPlaced' }), ...Chain]);
      const later = await api.read(`allocation/${replacementId.slice(0, 13)}/why`);
      expect(types(later.Chain)).toEqual(['AllocationStopped', 'JobPurged']);
      expect((await api.get('allocation/nothing/why')).status).toBe(404);
    });

    test('an imported allocation is explained by its import', async () => {
      const original = JSON.parse(seen.find(({ route }) => route.startsWith('allocation/'))!.text);
      const [ID, JobID] = [randomUUID(), 'legacy'];
      const alloc = {
        ...original,
        ID,
        JobID,
        NodeID: randomUUID(),
        Name: 'legacy.web[0]',
        Job: { ...original.Job, ID: JobID },
      };
      const { index } = await api.send('POST', 'operator/import', { Allocations: [alloc] });
      expect((await api.read(`allocation/${ID}/why`)).Chain).toMatchObject([{ Type: 'AllocationImported' }]);
      expect(await api.read(`allocation/${ID}?at=${index}`)).toEqual(await api.read(`allocation/${ID}`));
      expect(await api.ids('job/legacy/allocations')).toEqual([ID]);
      const stream = await Stream.open(api, `topic=Allocation:${ID}`);
      expect(await stream.through(index)).toMatchObject([{ Payload: { Allocation: { ID, JobID } } }]);
    });

    test("a version's tag is told, and versions can be compared with it", async () => {
      for (const Priority of [10, 20, 30]) await region.run(jobFile('tagged', { count: 0, Priority }));
      await api.put('job/tagged/versions/golden/tag', { Version: 0 });
      expect((await api.read('history?job=tagged')).at(-1).Summary).toBe('Job tagged version 0 was tagged golden');
      const diffs = (base: string) => api.get(`job/tagged/versions?diffs=true&${base}`);
      expect((await diffs('diff_tag=golden')).json).toEqual((await diffs('diff_version=0')).json);
      expect((await diffs('diff_tag=other')).status).toBe(404);
    });

    test('what was purged keeps its history', async () => {
      expect(types(await api.read('history?job=web'))).toEqual(
        expect.arrayContaining(['JobVersionAdded', 'DeploymentEnded', 'AllocationPlaced', 'JobPurged']),
      );
      expect(types(await api.read('history?pool=edge'))).toEqual(['PoolApplied', 'PoolApplied', 'PoolDeleted']);
      expect(types(await api.read(`history?alloc=${allocId}`)).at(-1)).toBe('GarbageCollected');
      const ofNode = await api.read(`history?node=${nodeId}`);
      expect(types(ofNode).join(' ')).toBe(
        'NodeRegistered NodeStatusChanged AllocationPlaced DrainSet MigrationStarted AllocationStopped ' +
          'AllocationReported DrainCompleted NodePurged',
      );
      for (const name of ['old', nodeId.slice(0, 8)]) expect(await api.read(`history?node=${name}`)).toEqual(ofNode);
    });

    test.each(['false', 'true'])('pages are exact within one commit, with reverse=%s', async (reverse) => {
      const all: Entry[] = await api.read('history?job=many&namespace=*');
      expect(all).toHaveLength(32);
      const paged = [];
      for (let token = '', more = true; more; more = token !== '') {
        const page = await api.get(`history?job=many&namespace=team&per_page=7&reverse=${reverse}&next_token=${token}`);
        paged.push(...page.json);
        token = String(page.headers['x-nomad-nexttoken'] ?? '');
      }
      expect(paged).toEqual(reverse === 'true' ? all.toReversed() : all);
      expect(await api.read('history?job=many')).toEqual([]);
      const filter = encodeURIComponent('Type != "AllocationPlaced"');
      expect(await api.read(`history?job=many&namespace=team&filter=${filter}`)).toEqual(all.slice(0, 2));
    });

    test.each(['node=late', 'job=late'])('a blocking query on %s waits for its first entry', async (selector) => {
      const answer = api.get(`history?${selector}&index=${region.index}`);
      // The live stream waits too.
      await api.untilBlocked(2);
      const index = selector === 'job=late' ? await region.run(jobFile('late')) : region.index + 1;
      if (selector === 'node=late') await region.addNode('late');
      expect(await answer).toMatchObject({
        index,
        json: expect.arrayContaining([expect.objectContaining({ Index: index })]),
      });
    });

    test.each([
      ['', 'exactly one of'],
      ['job=web&node=old', 'exactly one of'],
      ['job=web&job=db', 'exactly one of'],
      ['job=web&next_token=YQ', 'next_token'],
      ['node=twin', 'matches several nodes'],
    ])('history?%s is refused', async (query, text) => {
      if (query === 'node=twin') await Promise.all([region.addNode('twin'), region.addNode('twin')]);
      expect(await api.get(`history?${query}`)).toMatchObject({ status: 400, text: expect.stringContaining(text) });
    });
  });

  describe('the event stream', () => {
    test('a replay from any index is what a live reader saw, after a restart too', async () => {
      const followed = await live.through(endIndex);
      expect(live.heartbeats).toBeGreaterThan(0);
      const idle = await Stream.open(api, 'index=99999999');
      await api.running.stop();
      expect(await idle.next()).toBeUndefined();
      await region.run(jobFile('meanwhile'));
      api = await Api.start(region, databaseOf(region));
      for (const from of [0, 1, 7, endIndex]) {
        expect(await replay(`topic=*&namespace=*&index=${from}`)).toEqual(
          followed.filter(({ Index }) => Index >= from),
        );
      }
      const next = await Stream.open(api, `topic=Job:meanwhile&index=${endIndex}`);
      expect((await next.next()).Events).toMatchObject([{ Type: 'JobRegistered', Key: 'meanwhile' }]);
      next.close();
    });

    test("events have Nomad's types and shapes, and filters match keys and namespaces", async () => {
      const of = async (query: string) => (await replay(query)).filter(({ Topic }) => Topic !== 'NodePool');
      const jobs = await of('topic=Job');
      expect(jobs.map(({ Type, Payload }) => [Type, Payload.Job.Version, Payload.Deleted])).toEqual([
        ['JobRegistered', 0, undefined],
        ['DeploymentStatusUpdate', 0, undefined],
        ['JobRegistered', 1, undefined],
        ['DeploymentStatusUpdate', 1, undefined],
        ['JobDeregistered', 2, true],
      ]);
      const [placed] = await of('topic=Allocation:web');
      expect(placed).toMatchObject({
        Type: 'PlanResult',
        Key: allocId,
        Namespace: 'default',
        FilterKeys: ['web', expect.any(String)],
      });
      expect(placed.Payload.Allocation).toMatchObject({ ClientStatus: 'pending', AllocatedResources: {} });
      expect(placed.Payload.Allocation).not.toHaveProperty('Job');
      expect(types(await of(`topic=Node:${nodeId}&namespace=team`)).join(' ')).toBe(
        'NodeRegistration NodeDrain NodeDrain NodeDeregistration',
      );
      expect(await of('topic=Service:shop')).toMatchObject([
        { Type: 'ServiceRegistration', Payload: { Service: { Datacenter: 'dc1', AllocID: allocId } } },
        { Type: 'ServiceDeregistration' },
      ]);
      expect(await of('topic=Allocation&namespace=team')).toHaveLength(30);
      expect((await api.get('event/stream?topic=Jobs')).status).toBe(400);
    });

    test('a future index waits, and a reader that stalls holds up no other and misses nothing', async () => {
      const from = region.index + 2;
      const [stalled, prompt] = [await Stream.open(api, `index=${from}`), await Stream.open(api, `index=${from}`)];
      await mark();
      // More than the sockets between them can hold.
      const meta = { ballast: 'x'.repeat(400_000) };
      for (let count = 0; count < 30; count++)
        await region.send({ type: 'ApplyPool', name: 'heavy', description: `${count}`, meta });
      const last = region.index;
      const expected = Array.from({ length: 30 }, (_, at) => from + at);
      for (const stream of [prompt, stalled])
        expect((await stream.through(last)).map(({ Index }) => Index)).toEqual(expected);
    });

    test('their number is limited', async () => {
      live.close();
      await api.untilBlocked(0);
      const streams = [];
      while (streams.length < MAX_OPEN_STREAMS) streams.push(await Stream.open(api, 'index=99999999'));
      expect((await api.get('event/stream')).status).toBe(429);
      for (const stream of streams) stream.close();
      await until(async () => {
        const stream = await Stream.open(api, 'index=99999999');
        stream.close();
        return stream.response.statusCode === 200;
      });
    });
  });
}
