import { expect, test } from '@jest/globals';
import type { Stack } from '../testing/api.js';
import { jobFile } from '../testing/region.js';

export function wireRules(stack: Stack): void {
  test.each([undefined, 'application/json', 'application/x-www-form-urlencoded', 'text/plain', 'not a type;;'])(
    'a body is JSON under the Content-Type %s, by PUT and by POST',
    async (type) => {
      const headers: Record<string, string> = type ? { 'Content-Type': type } : {};
      for (const method of ['PUT', 'POST']) {
        const answer = await stack.api.send(method, 'jobs', { Job: jobFile('any-type') }, { headers });
        expect(answer).toMatchObject({ status: 200, index: answer.json.EvalCreateIndex });
      }
    },
  );

  test.each(['http://elsewhere.test', 'null'])('a web page of the origin %s cannot write', async (Origin) => {
    const answer = await stack.api.send('POST', 'jobs', { Job: jobFile('from-a-page') }, { headers: { Origin } });
    expect([answer.status, (await stack.api.get('job/from-a-page')).status]).toEqual([403, 404]);
  });

  test("keys match in any case, and nulls, unknown keys and the CLI's zero values pass", async () => {
    const zeros = { Region: '', Namespace: '', SecretID: '', PolicyOverride: false, EvalPriority: 0, Submission: null };
    await stack.api.put('jobs', { jOB: { ...jobFile('cased'), priority: 70 }, Mystery: 1, ...zeros });
    expect(await stack.api.read('job/cased?stale=&region=global')).toMatchObject({ Priority: 70 });
    await stack.api.put('node/pools', { name: 'zeros', NodeIdentityTTL: '', SchedulerConfiguration: null });
    await stack.api.put('namespace', { name: 'zeros', Quota: '', Capabilities: { EnabledTaskDrivers: [] } });
  });

  test.each(['parent/child', 'a%2Fb?c#d', 'x'.repeat(128), 'größe', 'plan', 'it\'s"\\'])(
    'a job may be called %s',
    async (ID) => {
      const path = `job/${encodeURIComponent(ID)}`;
      await stack.api.put(path, { Job: jobFile(ID) });
      expect((await stack.api.read(path)).ID).toBe(ID);
      expect(await stack.api.ids(`jobs?prefix=${encodeURIComponent(ID)}`)).toEqual([ID]);
      expect(await stack.api.read(`${path}/allocations`)).toHaveLength(1);
      await stack.api.ok('DELETE', `${path}?purge=true&global=false&eval_priority=0&no_shutdown_delay=false`);
      expect((await stack.api.get(path)).status).toBe(404);
    },
  );

  test.each([
    ['job/none', 'job not found'],
    ['job/none/summary', 'job not found'],
    ['job/none/versions', 'job not found'],
    ['node/none', 'node not found'],
    ['allocation/none', 'alloc not found'],
    ['evaluation/none', 'eval not found'],
    ['deployment/none', 'deployment not found'],
    ['node/pool/none', 'node pool not found'],
    ['namespace/none', 'namespace not found'],
    ['drain/none', 'drain not found'],
    [`job/%00${'x'.repeat(5000)}`, 'job not found'],
  ])('missing object %# is a plain 404 with the headers of a read', async (route, text) => {
    const answer = await stack.api.get(route);
    expect(answer).toMatchObject({
      status: 404,
      text,
      headers: {
        'content-type': 'text/plain; charset=utf-8',
        'x-nomad-lastcontact': '0',
        'x-nomad-knownleader': 'true',
      },
    });
    expect(answer.index).toBeGreaterThan(0);
  });

  test('a missing job has no allocations and no deployment', async () => {
    expect(await stack.api.get('job/none/allocations')).toMatchObject({ status: 200, text: '[]', index: 1 });
    expect(await stack.api.get('job/none/deployment')).toMatchObject({ status: 200, text: 'null' });
  });

  test('lists take a namespace, a prefix, a filter, pages and reverse', async () => {
    const { api } = stack;
    for (const Name of ['list', 'list-b']) await api.put('namespace', { Name });
    for (const ID of ['l_3', 'l_1', 'lx', 'l_2', 'l_10']) {
      await api.put('jobs?namespace=list', { Job: jobFile(ID, { Meta: ID === 'l_2' ? {} : { team: 'ops' } }) });
    }
    await api.put('jobs', { Job: jobFile('l_0', { Namespace: 'list-b' }) });

    expect(await api.ids('jobs?prefix=l_')).toEqual([]);
    expect(await api.ids('jobs?namespace=unknown')).toEqual([]);
    expect(await api.ids('jobs?prefix=l_&namespace=*')).toEqual(['l_1', 'l_10', 'l_2', 'l_3', 'l_0']);

    const pages = async (route: string) => {
      const found = [];
      for (let token: unknown = ''; typeof token === 'string';) {
        const { json, headers } = await api.get(`${route}&next_token=${token}`);
        found.push(json.map(({ ID, JobID }: Record<string, string>) => JobID ?? ID));
        token = headers['x-nomad-nexttoken'];
      }
      return found;
    };
    const filter = `filter=${encodeURIComponent('Meta.team == ops and any TaskGroups as g { g.Count == 1 }')}`;
    expect(await pages('jobs?namespace=list&per_page=2')).toEqual([['l_1', 'l_10'], ['l_2', 'l_3'], ['lx']]);
    expect(await pages(`jobs?namespace=list&per_page=2&reverse=true&${filter}`)).toEqual([
      ['lx', 'l_3'],
      ['l_10', 'l_1'],
    ]);
    expect(await pages('allocations?namespace=list&per_page=3')).toEqual([
      ['l_3', 'l_1', 'lx'],
      ['l_2', 'l_10'],
    ]);
  });

  test('any prefix of an ID finds it, and a whole ID needs no namespace', async () => {
    await stack.api.put('namespace', { Name: 'ids' });
    const { EvalID } = await stack.api.put('jobs?namespace=ids', { Job: jobFile('ids') });
    expect(await stack.api.ids(`evaluations?namespace=ids&prefix=${EvalID.slice(0, 7)}`)).toEqual([EvalID]);
    expect(await stack.api.ids('evaluations?prefix=not-hex%00')).toEqual([]);
    expect(await stack.api.read(`evaluation/${EvalID}`)).toMatchObject({ Namespace: 'ids', Status: 'complete' });
  });

  test('times are whole nanoseconds, without an exponent', async () => {
    await stack.api.put('jobs', { Job: jobFile('timed') });
    expect((await stack.api.get('job/timed')).text).toMatch(/"SubmitTime":\d{13}000\d{3},/);
  });

  test('the log records who asked', async () => {
    const actors: string[] = [];
    const stop = stack.region.log.onRecord((applied) => applied && actors.push(applied.commit.actor));
    await stack.api.put('namespace/audited', {});
    stop();
    expect(actors).toContain('anonymous@127.0.0.1');
  });
}
