import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { Api } from './testing/api.js';
import { Region, TEST_TIMEOUT_MS } from './testing/region.js';

jest.setTimeout(TEST_TIMEOUT_MS);
let region: Region;
let api: Api;

beforeAll(async () => {
  region = await Region.start();
  api = await Api.start(region, { directory: region.directory });
});

afterAll(async () => {
  delete process.env.NOMAD_VAR_count;
  await api.running.stop();
  await region.stop();
});

const JobHCL = `variable "count" { default = 1 }
job "web" {
  group "web" {
    count = var.count
    task "web" {
      driver = "raw_exec"
      config { command = "/bin/true" }
    }
  }
}`;

test.each([false, true])('a job that is parsed with Canonicalize %s can be submitted', async (Canonicalize) => {
  const Job = await api.ok('POST', 'jobs/parse', { JobHCL, Variables: 'count = 3\nundeclared = 1', Canonicalize });
  expect(Job).toMatchObject({ ID: 'web', Type: Canonicalize ? 'service' : null, TaskGroups: [{ Count: 3 }] });
  await api.put('jobs', { Job });
  expect(await api.read('job/web')).toMatchObject({ Type: 'service', TaskGroups: [{ Count: 3 }] });
});

test('a job that Drover would refuse to run still parses', async () => {
  const job = await api.put('jobs/parse', { JobHCL: JobHCL.replace('driver =', 'vault {}\ndriver =') });
  expect(job.TaskGroups[0].Tasks[0].Vault).toMatchObject({ ChangeMode: 'restart' });
});

test("the server's environment and files are out of reach", async () => {
  process.env.NOMAD_VAR_count = '7';
  expect((await api.put('jobs/parse', { JobHCL })).TaskGroups[0].Count).toBe(1);
  const answer = await api.send('POST', 'jobs/parse', { JobHCL: 'job "a" { type = try(file("package.json"), "") }' });
  expect(answer).toMatchObject({
    status: 400,
    text: expect.stringMatching(/input.hcl:1:22: file\(\).*drover job run/),
  });
});

test.each([
  [{}, /Job spec is empty/],
  [{ JobHCL: 1 }, /JobHCL: expected string/],
  [{ JobHCL: 'job "a" {' }, /^Failed to parse job: input.hcl:1:1: /],
  [{ JobHCL, Variables: '\ncount = "many"' }, /variables.hcl:2:9: .*a number is required/],
])('%j is refused', async (body, cause) => {
  expect(await api.send('POST', 'jobs/parse', body)).toMatchObject({ status: 400, text: expect.stringMatching(cause) });
});
