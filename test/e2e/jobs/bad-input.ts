import { expect, test } from '@jest/globals';
import { job, worker } from '../testing/job-files.js';

export function badInput(operator) {
  test.each([
    ['a negative count', job('bad', worker({ count: -1 })), /count/i],
    ['a pool that does not exist', job('bad', 'node_pool = "nowhere"', worker()), /nonexistent node pool "nowhere"/],
    ['a namespace that does not exist', job('bad', 'namespace = "nobody"', worker()), /nonexistent namespace "nobody"/],
    ['a block that is not supported', job('bad', worker({ task: 'vault {}' })), /vault/i],
    ['auto_promote without canaries', job('bad', worker({ update: 'auto_promote = true' })), /canar/i],
  ])('job run refuses %s by name', async (_, file, cause) => {
    expect(await operator.cluster.runJob(file)).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
    expect(await operator.cluster.get('/v1/jobs?namespace=*&prefix=bad')).toEqual([]);
  });

  test('job validate and job plan fail on an invalid job, and warn of a dropped setting', async () => {
    const validate = (input) => operator.cluster.nomadWith({ input }, 'job', 'validate', '-');
    const invalid = job('bad', worker({ memory: 1 }));
    expect(await validate(invalid)).toMatchObject({ code: 1, stderr: expect.stringMatching(/memory/i) });
    expect(await operator.plan(invalid)).toMatchObject({ code: 255, stderr: expect.stringMatching(/memory/i) });

    const warned = await validate(job('bad', 'all_at_once = true', worker()));
    expect(warned).toMatchObject({ code: 0, output: expect.stringMatching(/Warnings[^]*all_at_once/) });
  });

  test.each([
    ['broken JSON', '{"Job":', 400, /JSON/],
    ['a wrong type', '{"Job":{"ID":"bad","TaskGroups":"app"}}', 400, /TaskGroups/],
    ['an oversized body', JSON.stringify({ Job: { ID: 'bad', Name: 'x'.repeat(5_000_000) } }), 413, /large|limit|most/],
  ])('the API refuses %s and changes nothing', async (_, body, status, cause) => {
    const response = await operator.cluster.request('/v1/jobs', { method: 'PUT', body });
    expect([response.status, await response.text()]).toEqual([status, expect.stringMatching(cause)]);
    expect(await operator.cluster.get('/v1/jobs?prefix=bad')).toEqual([]);
  });
}
