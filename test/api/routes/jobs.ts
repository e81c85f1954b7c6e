import { expect, jest, test } from '@jest/globals';
import { until } from '../../support/until.js';
import type { Stack } from '../testing/api.js';
import { jobFile } from '../testing/region.js';

export function jobs(stack: Stack): void {
  test('a job gets a default pool that was set a moment before, unseen by this API', async () => {
    const { api, region } = stack;
    await api.put('node/pool/late', {});
    await api.put('namespace/late', { Name: 'late' });
    const send = region.log.send.bind(region.log);
    const overtaken = jest.spyOn(region.log, 'send').mockImplementationOnce(async (...sent) => {
      const pools = { default: 'late', allowed: null, denied: [] };
      await send({ type: 'ApplyNamespace', name: 'late', description: '', meta: {}, pools }, 'test');
      return send(...sent);
    });
    await api.put('jobs?namespace=late', { Job: jobFile('pooled', { count: 0 }) });
    overtaken.mockRestore();
    expect((await api.get('job/pooled/versions?namespace=late')).json.Versions).toMatchObject([{ NodePool: 'late' }]);
    await region.send({ type: 'StopJob', namespace: 'late', jobId: 'pooled', purge: true, skipShutdownDelay: false });
    expect((await api.send('DELETE', 'namespace/late')).status).toBe(200);
    expect((await api.send('DELETE', 'node/pool/late')).status).toBe(200);
  });

  test('validate answers 200 either way, and plan changes nothing', async () => {
    const { api } = stack;
    expect(await api.put('validate/job', { Job: jobFile('planned') })).toMatchObject({ Error: '' });
    const invalid = await api.put('validate/job', { Job: jobFile('planned', { Priority: 500 }) });
    expect(invalid.ValidationErrors).toEqual([expect.stringContaining('priority')]);

    expect(await api.put('job/planned/plan', { Job: jobFile('planned', { count: 2 }), Diff: true })).toMatchObject({
      JobModifyIndex: 0,
      Diff: { Type: 'Added', TaskGroups: [{ Updates: { create: 2 } }] },
      Annotations: { DesiredTGUpdates: { web: { Place: 2, Stop: 0 } } },
      FailedTGAllocs: null,
    });
    const homeless = await api.put('job/planned/plan', { Job: jobFile('planned', { count: 3, Datacenters: ['x'] }) });
    expect(homeless.FailedTGAllocs.web).toMatchObject({ NodesEvaluated: 0, CoalescedFailures: 2 });
    expect((await api.get('job/planned')).status).toBe(404);
  });

  test('a job that is read and sent back is the same job', async () => {
    const { api } = stack;
    const Submission = { Source: 'job "same" {}', Format: 'hcl2', VariableFlags: { a: 'b' } };
    const first = await api.put('jobs', { Job: jobFile('same'), Submission });
    const Job = await api.read('job/same');
    expect((await api.put('job/same/plan', { Job, Diff: true })).Diff.Type).toBe('None');
    const again = await api.put('jobs', { Job, EnforceIndex: true, JobModifyIndex: Job.JobModifyIndex });
    expect(again).toMatchObject({ JobModifyIndex: first.JobModifyIndex, Warnings: '' });
    expect(await api.read('job/same/submission?version=0')).toMatchObject(Submission);
    expect(await api.send('PUT', 'jobs', { Job, EnforceIndex: true })).toMatchObject({
      status: 409,
      text: expect.stringContaining('Enforcing job modify index'),
    });
  });

  test('scaling, reverting and stopping each make a version', async () => {
    const { api, region } = stack;
    await api.put('jobs', { Job: jobFile('lived') });
    await region.settle('lived');
    await api.put('job/lived/scale', { Count: 3, Target: { Group: 'web' }, Message: 'busy', Meta: { by: ['me'] } });
    await region.settle('lived');
    expect((await api.read('job/lived/scale')).TaskGroups.web).toMatchObject({
      Desired: 3,
      Running: 3,
      Events: [{ Count: 3, PreviousCount: 1, Message: 'busy', Meta: { by: ['me'] } }],
    });
    expect((await api.read('job/lived/summary')).Summary.web).toMatchObject({ Running: 3, Queued: 0 });

    await api.put('job/lived/revert', { JobID: 'lived', JobVersion: 0 });
    await api.put('job/lived/stable', { JobVersion: 0, Stable: false });
    await api.ok('DELETE', 'job/lived');
    const { Versions, Diffs } = await api.read('job/lived/versions?diffs=true');
    expect(Versions).toMatchObject([
      { Version: 3, Stop: true },
      { Version: 2, TaskGroups: [{ Count: 1 }] },
      { Version: 1, TaskGroups: [{ Count: 3 }] },
      { Version: 0, Stable: false },
    ]);
    expect(Diffs).toHaveLength(3);
  });

  test('a canary is judged, paused, promoted and failed through its deployment', async () => {
    const { api, region } = stack;
    const group = { Update: { Canary: 1, HealthCheck: 'manual', AutoRevert: true } };
    const judge = async () => {
      const { ID } = await api.read('job/canary/deployment');
      const HealthyAllocationIDs = await api.ids(`deployment/allocations/${ID}`);
      await api.put(`deployment/allocation-health/${ID}`, { HealthyAllocationIDs });
      return { ID, allocId: HealthyAllocationIDs[0] };
    };
    await api.put('jobs', { Job: jobFile('canary', { count: 2, group }) });
    for (const { id } of region.liveCopies('canary')) await region.report(id, { health: null });
    const first = await judge();
    await until(async () => (await api.read(`deployment/${first.ID}`)).Status === 'successful');

    const { EvalID } = await api.put('jobs', { Job: jobFile('canary', { count: 2, group, Meta: { v: '2' } }) });
    await region.report((await api.ids(`evaluation/${EvalID}/allocations`))[0]!, { health: null });
    const { ID, allocId } = await judge();
    expect(await api.read(`allocation/${allocId}`)).toMatchObject({
      DeploymentStatus: { Canary: true, Healthy: true },
      Job: { Version: 1 },
      Resources: { CPU: 10, MemoryMB: 10, DiskMB: 300 },
    });
    expect((await api.read(`allocation/${first.allocId}`)).Job.Version).toBe(0);

    await api.put(`deployment/pause/${ID}`, { Pause: true });
    expect((await api.read(`deployment/${ID}`)).Status).toBe('paused');
    await api.put(`deployment/pause/${ID}`, { Pause: false });
    await api.put(`deployment/promote/${ID}`, { DeploymentID: ID, All: true });
    expect((await api.read(`deployment/${ID}`)).TaskGroups.web).toMatchObject({
      Promoted: true,
      PlacedCanaries: [allocId],
    });
    expect(await api.put(`deployment/fail/${ID}`)).toMatchObject({ RevertedJobVersion: 0 });
    expect(await api.read('job/canary/deployments')).toHaveLength(3);
  });

  test("a purged job's allocations are listed under its name only with ?all, until they are collected", async () => {
    const { api, region } = stack;
    await api.put('jobs', { Job: jobFile('reborn') });
    const [old] = await api.ids('job/reborn/allocations');
    await api.ok('DELETE', 'job/reborn?purge=true');
    await region.settle('reborn');
    await api.put('jobs', { Job: jobFile('reborn') });
    expect(await api.ids('job/reborn/allocations')).not.toContain(old);
    expect(await api.ids('job/reborn/allocations?all=true')).toContain(old);
    expect(await api.read(`allocation/${old}`)).toMatchObject({ DesiredStatus: 'stop', Job: { Status: 'dead' } });

    expect(await api.send('PUT', 'system/gc')).toMatchObject({ status: 200, text: '' });
    expect((await api.get(`allocation/${old}`)).status).toBe(404);
    expect(await api.ids('job/reborn/allocations?all=true')).toHaveLength(1);
  });

  test('what does not fit leaves a blocked evaluation', async () => {
    const { api } = stack;
    await api.put('jobs', { Job: jobFile('stuck', { Datacenters: ['nowhere'] }) });
    const { EvalID } = await api.put('job/stuck/evaluate');
    const { BlockedEval, RelatedEvals } = await api.read(`evaluation/${EvalID}?related=true`);
    expect(RelatedEvals).toMatchObject([{ ID: BlockedEval, Status: 'blocked' }]);
    expect(await api.ids('evaluations?job=stuck&status=blocked')).toEqual([BlockedEval]);
  });
}
