import { expect, test } from '@jest/globals';
import { jobFile } from '../testing/region.js';
import { DENIED, type Guarded } from './guarded.js';

export function sight(stack: Guarded): void {
  test('no answer names a job of another namespace', async () => {
    const { root, member, nodeId } = stack;
    const routes = [
      ...['jobs', 'allocations', 'evaluations', 'deployments'].map((list) => `${list}?namespace=*`),
      `node/${nodeId}/allocations`,
      'node/pool/default/jobs',
      `history?node=${nodeId}`,
      'history?pool=default',
      'nodes/usage',
    ];
    for (const route of routes) {
      // Together, since equal reads share one run.
      const [all, own] = await Promise.all([root.get(route), member.get(route)]);
      expect([route, all.text.includes('vault'), own.text.includes('vault'), own.text.includes('web')]).toEqual([
        route,
        true,
        false,
        true,
      ]);
    }
    expect(await member.list('namespaces', 'Name')).toEqual(['team']);
    expect(await member.read('history?job=vault&namespace=*')).toEqual([]);
    expect(await member.read('evaluations/count?namespace=*')).toEqual(
      await root.read('evaluations/count?namespace=team'),
    );
  });

  test('an answer that was kept is not given again once its reader may see less', async () => {
    const { root } = stack;
    const reader = await root.grant('kept', 'namespace "*" { policy = "read" }');
    for (let times = 0; times < 2; times++) expect(await reader.list('jobs?namespace=*')).toEqual(['vault', 'web']);
    await root.ok('PUT', 'acl/policy/kept', { Rules: 'namespace "team" { policy = "read" }' });
    expect(await reader.list('jobs?namespace=*')).toEqual(['web']);
  });

  test('a page is full, and a search finds, however much is hidden before it', async () => {
    const { root, member, region } = stack;
    await Promise.all(
      Array.from({ length: 25 }, (_, i) => region.run(jobFile(`w${i}`, { Namespace: 'secret', count: 0 }))),
    );
    expect(await member.list('jobs?namespace=*&per_page=1')).toEqual(['web']);
    const search = { Prefix: 'w', Context: 'jobs' };
    const { Index, Truncations } = await root.ok('PUT', 'search?namespace=*', search);
    expect(Truncations.jobs).toBe(true);
    expect(await member.ok('PUT', 'search?namespace=*', search)).toMatchObject({
      Matches: { jobs: ['web'] },
      Truncations: { jobs: false },
      Index,
    });
  });

  test('an object is judged by its own namespace, whatever the query says', async () => {
    const { allocId, evalId, deploymentId } = stack.hidden;
    const routes = [
      ...['', '/services', '/why'].map((rest) => `allocation/${allocId}${rest}?`),
      `allocation/${allocId}?at=${stack.region.index}&`,
      `allocation/${allocId.slice(0, 8)}/why?`,
      `history?alloc=${allocId}&`,
      `availability?deployment=${deploymentId}&`,
      `evaluation/${evalId}?`,
      `evaluation/${evalId}/allocations?`,
      `deployment/${deploymentId}?`,
      `deployment/allocations/${deploymentId}?`,
      `client/fs/logs/${allocId}?task=main&type=stdout&`,
      ...['checks', 'stats', 'exec'].map((rest) => `client/allocation/${allocId}/${rest}?`),
      ...['ls', 'stat', 'cat', 'readat', 'stream'].map((verb) => `client/fs/${verb}/${allocId}?`),
    ];
    for (const route of routes)
      expect([route, await stack.member.get(`${route}namespace=team`)]).toMatchObject([route, DENIED]);
    const own = stack.region.liveCopies('web')[0]!.id;
    expect(await stack.member.read(`allocation/${own}?namespace=secret`)).toMatchObject({ JobID: 'web' });
    expect((await stack.member.read(`allocation/${own}/why`)).Chain.length).toBeGreaterThan(1);
  });

  test("a drain's preview and progress list only the token's own copies", async () => {
    const { root, nodeId } = stack;
    const operator = await root.grant('drainer', 'node { policy = "write" } namespace "team" { policy = "read" }');
    const plan = await operator.ok('PUT', `node/${nodeId}/drain/plan`);
    expect([...plan.Moves, ...plan.Stops].map(({ JobID }) => JobID)).toEqual(['web']);
    expect((await root.send('PUT', `node/${nodeId}/drain/plan`)).text).toContain('vault');
  });

  test('variables are listed and read by path, and a lost check-and-set shows no items to a mere writer', async () => {
    const { root } = stack;
    for (const path of ['app/a', 'drop/b', 'other'])
      await root.ok('PUT', `var/${path}?namespace=team`, { Items: { key: 'classified' } });
    const paths = 'path "app/*" { capabilities = ["read"] } path "drop/*" { capabilities = ["write"] }';
    const holder = await root.grant('vars', `namespace "team" { variables { ${paths} } }`);
    expect(await holder.list('vars?namespace=*', 'Path')).toEqual(['app/a']);
    expect(await holder.read('var/app/a?namespace=team')).toMatchObject({ Items: { key: 'classified' } });
    for (const path of ['drop/b', 'missing'])
      expect(await holder.get(`var/${path}?namespace=team`)).toMatchObject(DENIED);
    const write = { Items: { key: 'mine' } };
    expect(await holder.send('PUT', 'var/drop/b?namespace=team&cas=1', write)).toMatchObject({
      status: 409,
      text: expect.not.stringContaining('classified'),
    });
    expect(await holder.send('PUT', 'var/drop/b', { ...write, Namespace: 'secret' })).toMatchObject(DENIED);
    expect(await holder.send('DELETE', 'var/drop/b?namespace=team')).toMatchObject(DENIED);
  });

  test('a stream is refused before its first byte, is filtered, and is cut when its token is deleted', async () => {
    const { root } = stack;
    const watcher = await root.grant('watcher', 'namespace "team" { policy = "read" }');
    for (const query of ['namespace=secret', 'namespace=team&topic=Node'])
      expect((await watcher.stream(query)).status).toBe(403);
    const reader = (await watcher.stream('namespace=*')).body!.pipeThrough(new TextDecoderStream()).getReader();
    await root.ok('PUT', 'jobs', { Job: jobFile('marker', { Namespace: 'team', count: 0 }) });
    let seen = '';
    while (!seen.includes('marker')) seen += (await reader.read()).value;
    expect(seen).not.toMatch(/vault|"Topic":"Node/);

    await root.ok('DELETE', `acl/token/${watcher.accessor}`);
    const toTheEnd = async () => {
      while (!(await reader.read()).done);
    };
    await expect(toTheEnd()).rejects.toThrow('terminated');
  });

  test('a blocking query is refused once its policy no longer allows it', async () => {
    const { root } = stack;
    const waiter = await root.grant('waiter', 'node { policy = "read" }');
    const blocked = waiter.get('nodes?index=999999');
    await root.untilBlocked();
    await root.ok('PUT', 'acl/policy/waiter', { Rules: 'node { policy = "deny" }' });
    expect(await blocked).toMatchObject(DENIED);
  });
}
