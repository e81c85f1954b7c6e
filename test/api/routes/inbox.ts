import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { until } from '../../support/until.js';
import type { Stack } from '../testing/api.js';
import { ACCEPTED, cloudEvent, foreignNode, post, refused } from '../testing/messages.js';
import { jobFile } from '../testing/region.js';

export function inbox(stack: Stack): void {
  const send = (...message: Parameters<typeof cloudEvent>) => post(stack.api, ...message);
  const accept = async (...message: Parameters<typeof cloudEvent>) =>
    expect(await send(...message)).toMatchObject(ACCEPTED);

  test('a message acts once for its source and id, and a repeat gets the first receipt', async () => {
    const { api, region } = stack;
    const event = cloudEvent('pool.apply', 'once', { Description: 'first' }, { id: 'one' });
    const [first, racing] = await Promise.all([api.put('inbox', event), api.put('inbox', event)]);
    expect(first).toMatchObject({ specversion: '1.0', type: 'drover.receipt', subject: 'one', data: ACCEPTED });
    expect(racing).toEqual(first);
    expect(await api.put('inbox', { ...event, data: { Description: 'second' } })).toEqual(first);
    expect(await api.read('node/pool/once')).toMatchObject({ Description: 'first', ModifyIndex: first.data.Index });

    await api.put('inbox', { ...event, source: '/other', data: { Description: 'third' } });
    expect(region.log.state.pools.get('once')?.description).toBe('third');
    await accept('pool.delete', 'once');
    expect((await api.get('node/pool/once')).status).toBe(404);
  });

  test('a refusal is remembered too', async () => {
    const event = cloudEvent('pool.delete', 'later');
    const first = await stack.api.put('inbox', event);
    expect(first.data).toMatchObject(refused('not found'));
    await accept('pool.apply', 'later', {});
    expect(await stack.api.put('inbox', event)).toEqual(first);
    await accept('pool.delete', 'later');
  });

  test('binary mode, and a structured body under any headers', async () => {
    const headers = {
      'ce-specversion': '1.0',
      'ce-id': 'caf%C3%A9',
      'ce-source': '/b',
      'ce-type': 'drover.pool.apply',
    };
    const binary = await stack.api.send('POST', 'inbox', { Name: 'binary' }, { headers });
    expect(binary.json).toMatchObject({ subject: 'café', data: ACCEPTED });
    const extras = { headers: { ...headers, 'content-type': 'text/plain' } };
    const structured = await stack.api.send('POST', 'inbox', cloudEvent('pool.delete', 'binary'), extras);
    expect(structured.json.data).toEqual({ ...ACCEPTED, Index: structured.index });
    expect(stack.region.log.state.pools.get('binary')).toBeUndefined();
    const broken = await stack.api.send('POST', 'inbox', '{', { headers: { ...headers, 'ce-id': 'broken' } });
    expect(broken).toMatchObject({ status: 200, json: { data: refused('not valid JSON') } });
  });

  test.each([
    ['{', 400, 'not valid JSON'],
    ['', 400, 'Not a CloudEvent'],
    ['[]', 400, 'no batch'],
    ['{"specversion":"1.0","id":"a"}', 200, 'source'],
    ['{"specversion":"1.0","id":"\\u0000","source":"a"}', 200, 'control characters'],
  ])('garbage is refused with a receipt: %s', async (body, status, cause) => {
    expect(await stack.api.send('POST', 'inbox', body)).toMatchObject({ status, json: { data: refused(cause) } });
  });

  const Job = jobFile('future');
  test.each([
    [{ type: 'constructor' }, 'Unknown type'],
    [{ specversion: '2.0' }, 'specversion "2.0"'],
    [{ type: 'drover.job.register.v2' }, 'version 2'],
    [{ dataschema: 'https://example.com/v1/job.v3.json' }, 'version 3'],
    [{ dataschema: 'urn:drover:job:99' }, 'version 99'],
    [{ data: { v: 2, Job } }, 'version 2'],
    [{ data: { Job: { ...Job, v: 999 } } }, 'version 999'],
    [{ subject: 'another' }, 'does not match'],
    [{ namespace: 'nowhere' }, 'nowhere'],
    [{ data: { Job: { ...Job, Region: 'mars' } } }, 'No path to region'],
  ])('is refused: %j', async (attributes, cause) => {
    expect(await send('job.register', undefined, { Job }, attributes)).toMatchObject(refused(cause));
    expect((await stack.api.get('job/future')).status).toBe(404);
  });

  test('a job is registered, scaled, dispatched and stopped as over HTTP', async () => {
    const { api } = stack;
    const data_base64 = Buffer.from(
      JSON.stringify({ Job: jobFile('sent', { group: { Update: { MaxParallel: 0 } } }) }),
    ).toString('base64');
    await accept('job.register', undefined, undefined, { data_base64 });
    await accept('job.scale', 'sent', { Target: { Group: 'web' }, Count: 3 });
    expect((await api.read('job/sent')).TaskGroups[0].Count).toBe(3);
    await accept('job.stop', 'sent');
    expect((await api.read('job/sent')).Stop).toBe(true);
    await accept('job.stop', 'sent', { Purge: true });
    expect((await api.get('job/sent')).status).toBe(404);

    const ParameterizedJob = { MetaRequired: ['who'] };
    await accept('job.register', 'greet', { Job: jobFile('greet', { Type: 'batch', ParameterizedJob }) });
    const dispatch = cloudEvent('job.dispatch', 'greet', { Meta: { who: 'you' } });
    const { data } = await api.put('inbox', dispatch);
    expect((await api.put('inbox', dispatch)).data).toEqual(data);
    expect(await api.ids('jobs?prefix=greet/')).toEqual([data.DispatchedJobID]);
    for (const id of [data.DispatchedJobID, 'greet']) await accept('job.stop', id, { Purge: true });
  });

  test('a foreign system registers, gets work, reports, is deployed to and is drained', async () => {
    const { api, region } = stack;
    const [one, two] = [randomUUID(), randomUUID()];
    const workOf = async (nodeId: string, DesiredStatus = 'run') =>
      (await api.read(`node/${nodeId}/allocations`)).filter(
        (alloc: Record<string, string>) => alloc.DesiredStatus === DesiredStatus && alloc.ClientStatus !== 'complete',
      );
    const next = (nodeId: string, desired?: string) => until(async () => (await workOf(nodeId, desired))[0]);
    const deployment = () => api.read('job/abroad/deployment');

    await accept('node.register', one, { Node: foreignNode('abroad') });
    const before = region.index;
    await accept('node.heartbeat', one);
    expect(await send('node.heartbeat', two)).toMatchObject(refused('node not found'));
    expect(region.index).toBe(before);

    const group = { Update: { MinHealthyTime: 1e6, Canary: 1 }, Migrate: { MinHealthyTime: 1e6 } };
    const Job = jobFile('abroad', { NodePool: 'abroad', group });
    await accept('job.register', 'abroad', { Job });
    const first = await next(one);
    await accept('allocation.status', first.ID, { ClientStatus: 'running' });
    await until(async () => (await deployment()).Status === 'successful');

    for (const [version, verdict] of [
      ['bad', 'deployment.fail'],
      ['good', 'deployment.promote'],
    ] as const) {
      const changed = { ...Job.TaskGroups[0]!.Tasks[0], Env: { version } };
      await accept('job.register', 'abroad', {
        Job: { ...Job, TaskGroups: [{ ...Job.TaskGroups[0], Tasks: [changed] }] },
      });
      const { ID } = await deployment();
      const canary = await until(async () => (await api.read(`deployment/allocations/${ID}`))[0]);
      const healthy = {
        ClientStatus: 'running',
        DeploymentStatus: { Healthy: true },
        TaskStates: { main: { State: 'running', Restarts: 2 } },
      };
      await accept('allocation.status', one, { Alloc: [{ ID: canary.ID, ...healthy }] });
      expect((await api.read(`allocation/${canary.ID}`)).TaskStates.main.Restarts).toBe(2);
      await accept(verdict, ID, { All: true });
      await accept('allocation.status', (await next(one, 'stop')).ID, { ClientStatus: 'complete' });
    }
    await until(async () => (await deployment()).Status === 'successful');

    await accept('node.register', undefined, {
      ID: two,
      ...foreignNode('abroad'),
      SchedulingEligibility: 'ineligible',
    });
    expect((await api.read(`node/${two}`)).SchedulingEligibility).toBe('ineligible');
    await accept('node.eligibility', two, { Eligibility: 'eligible' });
    await accept('node.drain', one, { DrainSpec: {} });
    const leaving = await next(one, 'stop');
    const waiting = await until(() => region.liveCopies('abroad')[0]);
    expect(await workOf(two)).toEqual([]);
    expect(await send('allocation.status', waiting.id, { ClientStatus: 'running' })).toMatchObject(
      refused('earlier copy'),
    );
    await accept('allocation.status', leaving.ID, { ClientStatus: 'complete' });
    await accept('allocation.status', (await next(two)).ID, { ClientStatus: 'running' });
    await until(async () => (await api.read(`node/${one}`)).LastDrain.Status === 'complete');
    await accept('job.stop', 'abroad', { Purge: true });
    for (const nodeId of [one, two]) await api.put(`node/${nodeId}/purge`);
  });

  test("no message speaks for an agent's node", async () => {
    const { region } = stack;
    const nodeId = await region.addNode('guarded', { pool: 'guarded' });
    await region.run(jobFile('guarded', { NodePool: 'guarded' }));
    const [alloc] = region.liveCopies('guarded');
    const denied = refused('did not register through the inbox');
    expect(await send('node.register', nodeId, foreignNode('guarded'))).toMatchObject(denied);
    expect(await send('node.heartbeat', nodeId)).toMatchObject(denied);
    expect(await send('allocation.status', alloc!.id, { ClientStatus: 'failed' })).toMatchObject(denied);
    await region.purge('guarded');
    await stack.api.put(`node/${nodeId}/purge`);
  });
}
