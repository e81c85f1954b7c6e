import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Stack } from '../testing/api.js';
import { jobFile } from '../testing/region.js';

const Job = jobFile('refused');

const REFUSALS: [request: string, body: unknown, status: number, cause: string][] = [
  ['PUT jobs', '{"Job": ', 400, 'not valid JSON'],
  ['PUT jobs', Buffer.from([0x22, 0xff, 0x22]), 400, 'not valid JSON'],
  ['PUT jobs', undefined, 400, 'Request body is empty'],
  ['PUT jobs', '[]', 400, 'expected object'],
  ['PUT jobs', 'null', 400, 'expected object'],
  ['PUT jobs', {}, 400, 'the job is missing'],
  ['PUT jobs', '['.repeat(100_000) + ']'.repeat(100_000), 400, 'nested more than 64'],
  ['PUT jobs', { Job, Padding: 'x'.repeat(3 * 1024 * 1024) }, 413, '3 MiB'],
  ['PUT jobs', { Job: { ...Job, Priority: 'high' } }, 400, 'Priority: expected number'],
  ['PUT jobs', { Job: { ...Job, TaskGroups: [] } }, 400, 'at least one group'],
  ['PUT jobs', { Job, EnforceIndex: 'yes' }, 400, 'EnforceIndex: expected boolean'],
  ['PUT jobs', { Job, Region: 'mars' }, 400, 'No path to region'],
  ['PUT jobs', { Job, EvalPriority: 70 }, 400, 'EvalPriority: Drover does not support'],
  ['PUT jobs?region=mars', { Job }, 400, 'No path to region'],
  ['PUT jobs?namespace=*', { Job }, 400, 'lists only'],
  ['PUT jobs?pretty=very', { Job }, 400, '"pretty"'],
  ['PUT job/other', { Job }, 400, 'does not match'],
  ['PUT job/', { Job }, 400, 'lacks a name'],
  ['PUT job/x/scale', { Count: -1, Target: { Group: 'web' } }, 400, 'Count'],
  ['PUT job/x/scale', { Count: 1 }, 400, 'Target'],
  ['PUT job/x/revert', {}, 400, 'JobVersion'],
  ['DELETE job/x?purge=perhaps', undefined, 400, '"purge"'],
  ['PUT node/x/drain', undefined, 400, 'Request body is empty'],
  ['PUT node/x/drain', { DrainSpec: { Deadline: '1h' } }, 400, 'DrainSpec.Deadline: expected number'],
  ['PUT node/x/drain', { DrainSpec: { Deadline: 1e30 } }, 400, '100 years'],
  ['PUT node/x/eligibility', { Eligibility: 'maybe' }, 400, 'Eligibility'],
  ['PUT drains', {}, 400, 'exactly one of'],
  ['PUT drains', { NodePool: 'default', Filter: 'Name == x' }, 400, 'exactly one of'],
  ['PUT drains', { NodePool: 'default', MaxNodes: -1 }, 400, 'MaxNodes'],
  ['PUT drains', { NodePool: 'none' }, 404, 'node pool not found'],
  ['PUT drains', { NodeIDs: ['none'] }, 404, 'node "none" not found'],
  ['PUT drains', { Filter: 'Name == nobody' }, 400, 'nothing to drain'],
  ['PUT drains', { Filter: 'Name ==' }, 400, 'Invalid filter'],
  ['PUT deployment/promote/x', {}, 400, 'Set All'],
  ['PUT namespace', {}, 400, 'needs a Name'],
  ['PUT namespace', '{"Name":"a","Meta":{"__proto__":"x"}}', 400, '__proto__'],
  ['PUT namespace/a', { Description: 'x'.repeat(20_000) }, 400, 'Description: takes more than'],
  ['PUT namespace/a', { Quota: 'small' }, 400, 'quotas'],
  ['PUT namespace/a', { Capabilities: { DisabledTaskDrivers: ['raw_exec'] } }, 400, 'capabilities'],
  ['PUT node/pool/a', { SchedulerConfiguration: { SchedulerAlgorithm: 'random' } }, 400, 'binpack or spread'],
  ['PUT namespace/a', { NodePoolConfiguration: { Allowed: 'b' } }, 400, 'Allowed: expected array'],
  ['PUT fleet', { NodePool: [] }, 400, 'NodePool: is not a field here'],
  ['PUT fleet/plan', { Replicas: -1 }, 400, 'Replicas'],
  ['GET replication/usage?kind=job&name=a', undefined, 400, 'pool or namespace'],
  ['PUT job/x/dispatch', { Payload: '*' }, 400, 'base64'],
  ['PUT operator/scheduler/configuration', { PauseEvalBroker: true }, 400, 'pausing the scheduler'],
  ['PUT search', { Context: 'volumes' }, 400, 'volumes'],
  ['DELETE service/a/b', undefined, 400, 'follows its allocation'],
  ['GET volumes', undefined, 400, 'volumes and storage plugins'],
  ['GET acl/policies', undefined, 400, 'ACL support disabled'],
  ['GET client/stats?node_id=none', undefined, 404, 'node not found'],
  ['GET nothing', undefined, 404, 'no route GET "/v1/nothing"'],
  ['PATCH jobs', {}, 404, 'no route PATCH'],
  ['GET job/%zz', undefined, 400, '%zz'],
  ['GET jobs?index=-1', undefined, 400, '"index"'],
  ['GET jobs?index=1&wait=5', undefined, 400, '"wait"'],
  ['GET jobs?per_page=many', undefined, 400, '"per_page"'],
  ['GET jobs?next_token=AA', undefined, 400, '"next_token"'],
  ['GET jobs?stale=very', undefined, 400, '"stale"'],
  ['GET nodes?filter=Nope==1', undefined, 400, 'no field "Nope"'],
  ['GET nodes?filter=(', undefined, 400, 'Invalid filter'],
];

const WRITES =
  `jobs validate/job job/fuzz job/fuzz/plan job/fuzz/scale job/fuzz/revert job/fuzz/stable job/fuzz/evaluate
  node/x/drain node/x/drain/plan node/x/eligibility drains drains/plan deployment/promote/x deployment/pause/x
  deployment/allocation-health/x namespace node/pools search`.split(/\s+/);
const FIELDS =
  `Job JobID JobVersion Count Target Meta Name Namespace DrainSpec NodeIDs Filter MaxNodes Groups All Prefix
  Submission Eligibility Description constructor`.split(/\s+/);
const READS = 'jobs nodes allocations evaluations deployments services service/x job/fuzz/versions drains'.split(' ');
const PARAMETERS = 'prefix filter namespace per_page next_token reverse all diffs diff_version job'.split(' ');

export function badInput(stack: Stack): void {
  test.each(REFUSALS.map(([request, body, status, cause]) => ({ request, body, status, cause })))(
    '$request is refused with $cause, and never reaches the log',
    async ({ request, body, status, cause }) => {
      const [method, route] = request.split(' ') as [string, string];
      const actors: string[] = [];
      const stop = stack.region.log.onRecord((applied) => applied && actors.push(applied.commit.actor));
      const answer = await stack.api.send(method, route, body).finally(stop);
      expect(answer).toMatchObject({ status, text: expect.stringContaining(cause) });
      expect(answer.headers['content-type']).toBe('text/plain; charset=utf-8');
      expect(actors).not.toContain('anonymous@127.0.0.1');
    },
  );

  test("the writer's refusals keep their cause", async () => {
    const { api } = stack;
    expect(await api.send('PUT', 'jobs?namespace=none', { Job })).toMatchObject({
      status: 400,
      text: expect.stringContaining('nonexistent namespace "none"'),
    });
    expect(await api.send('PUT', 'node/none/purge')).toMatchObject({ status: 404, text: 'node not found' });
    expect((await api.get('job/refused')).status).toBe(404);
  });

  test('a body just under the limit is committed', async () => {
    const Source = 'x'.repeat(3 * 1024 * 1024 - 10_000);
    await stack.api.put('jobs', { Job: jobFile('large'), Submission: { Source } });
    expect((await stack.api.read('job/large/submission')).Source).toHaveLength(Source.length);
    await stack.region.purge('large');
  });

  test('no body or query gets a 500', async () => {
    await stack.region.run(jobFile('fuzz'));
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\0', '1', '99999999999999999999', '*'));
    const body = fc.dictionary(fc.constantFrom(...FIELDS), fc.oneof(fc.jsonValue({ maxDepth: 2 }), text), {
      maxKeys: 3,
    });
    const query = fc.dictionary(fc.constantFrom(...PARAMETERS), text, { maxKeys: 2 });
    const cases = fc.tuple(fc.constantFrom(...WRITES), body, fc.constantFrom(...READS), query);
    for (const [write, sent, read, asked] of fc.sample(cases, { numRuns: 300, seed: 1 })) {
      const answers = [
        await stack.api.send('PUT', write, sent),
        await stack.api.get(`${read}?${new URLSearchParams(asked).toString()}`),
      ];
      expect({ write, sent, read, asked, failed: answers.filter(({ status }) => status >= 500) }).toMatchObject({
        failed: [],
      });
    }
  });
}
