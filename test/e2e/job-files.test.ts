import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseJobFile, Source } from '#libs/jobspec';
import { everyField } from '../../libs/jobspec/src/testing/every-field.js';
import { type Cluster, startCluster, stacks } from '../support/cluster.js';
import { runDrover } from '../support/drover-process.js';
import { runNomad } from '../support/nomad.js';

const cwd = fileURLToPath(new URL('job-files', import.meta.url));
/** `-output` sends nothing. */
const NO_SERVER = 'http://127.0.0.1:1';
let scratch: string;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'drover-job-files-'));
});
afterAll(() => rm(scratch, { recursive: true, force: true }));

async function saved(name: string, text: string): Promise<string> {
  await writeFile(join(scratch, name), text);
  return join(scratch, name);
}

describe('a job file gives what the nomad CLI gives', () => {
  const env = { NOMAD_VAR_owner: 'overruled', NOMAD_VAR_zones: '["b", "a"]', NOMAD_VAR_other: 'ignored' };
  const variables = ['-var-file', 'language.vars', '-var=replicas=3'];

  async function expectSameOutput(...args: string[]): Promise<void> {
    const command = ['job', 'run', '-output', ...args];
    const [theirs, ours] = await Promise.all([
      runNomad(NO_SERVER, command, { cwd, env }),
      runDrover(command, { cwd, env }),
    ]);
    expect(theirs.stderr).toBe('');
    expect(ours).toMatchObject({ code: 0 });
    expect(JSON.parse(ours.output)).toEqual(JSON.parse(theirs.stdout));
  }

  test('for the language and every function', () => expectSameOutput(...variables, 'language.nomad.hcl'));
  test("for HCL's JSON syntax", () => expectSameOutput('syntax.nomad.json'));
  test("for the API's JSON", () => expectSameOutput('-json', 'api.json'));

  test('with CRLF, a byte order mark and tabs', async () => {
    const text = await readFile(join(cwd, 'language.nomad.hcl'), 'utf8');
    const edited = `\uFEFF${text.replaceAll('\n', '\r\n').replace(/^ +/gm, (spaces) => '\t'.repeat(spaces.length / 2))}`;
    await expectSameOutput(...variables, await saved('windows.hcl', edited));
  });

  test.each([
    ['every block, empty', everyField(false)],
    ['every argument', everyField(true)],
    ['every argument, with every other flag set', everyField(true, (place) => place % 2 === 0)],
  ])('for %s', async (_, input) => {
    const theirs = await runNomad(NO_SERVER, ['job', 'run', '-output', '-'], { input });
    expect(theirs.stderr).toBe('');
    expect(parseJobFile(new Source('job.hcl', input)).job).toEqual(JSON.parse(theirs.stdout).Job);
  });
});

// The commands are plain clients of the API, so one stack shows them.
describe('drover job', () => {
  let cluster: Cluster;
  let file: string;
  const drover = (...args: string[]) => runDrover(['job', ...args], { env: { NOMAD_ADDR: cluster.url } });

  beforeAll(async () => {
    cluster = await startCluster(stacks[0]!, { nodes: 1, flags: ['--node-timeout=2m'] });
    file = await saved(
      'sleeper.hcl',
      `variables {
        id      = "sleeper"
        type    = "service"
        count   = 1
        memory  = 16
        command = "/bin/sleep"
      }
      job "sleeper" {
        id   = var.id
        type = var.type
        group "g" {
          count = var.count
          restart { attempts = 0 }
          dynamic "update" {
            for_each = var.type == "service" ? [1] : []
            content {
              min_healthy_time = "100ms"
              max_surge        = 1
            }
          }
          task "t" {
            driver = "raw_exec"
            config {
              command = var.command
              args    = ["600"]
            }
            resources { memory = var.memory }
          }
        }
      }`,
    );
  });
  afterAll(() => cluster.stop());

  test('plans a job, runs it to the end of its deployment, and keeps its source', async () => {
    expect(await drover('plan', file)).toMatchObject({ code: 1, output: expect.stringContaining('+ Job: "sleeper"') });
    const run = await drover('run', '-var', 'memory=32', '-check-index', '0', file);
    expect(run).toMatchObject({ code: 0, output: expect.stringContaining('finished with status "successful"') });
    expect(await cluster.get('/v1/job/sleeper')).toMatchObject({ TaskGroups: [{ Update: { MaxSurge: 1 } }] });
    expect(await cluster.get('/v1/job/sleeper/submission?version=0')).toMatchObject({
      Source: await readFile(file, 'utf8'),
      Format: 'hcl2',
      VariableFlags: { memory: '32' },
    });

    expect(await drover('run', '--check-index=0', file)).toMatchObject({
      code: 1,
      output: expect.stringMatching(/exists/),
    });
    const again = await drover('run', '--detach', '-preserve-counts=true', '--var', 'count=5', file);
    expect(again).toMatchObject({ code: 0, output: expect.stringContaining('Evaluation ID: ') });
    expect(await cluster.get('/v1/job/sleeper')).toMatchObject({ TaskGroups: [{ Count: 1 }] });
  });

  test('exits with 2 for a job that does not fit, in the namespace of the flag', async () => {
    await cluster.put('/v1/namespace', { Name: 'files' });
    const run = await drover('run', '-namespace=files', '-var=id=big', '-var=type=batch', '-var=memory=99999999', file);
    expect(run).toMatchObject({ code: 2, output: expect.stringContaining('"memory" is exhausted') });
    expect(await cluster.get('/v1/job/big?namespace=files')).toMatchObject({ Namespace: 'files' });
  });

  test('exits with 1 for a failed deployment, an invalid job and a faulty file', async () => {
    const failed = await saved(
      'failing.hcl',
      (await readFile(file, 'utf8')).replace(
        'max_surge ',
        'healthy_deadline = "1s"\nprogress_deadline = "2s"\nmax_surge ',
      ),
    );
    const [deployment, invalid, faulty] = await Promise.all([
      drover('run', '-var=id=failing', '-var=command=/nonexistent', failed),
      drover('validate', '-var=count=-1', file),
      drover('run', '-var=cuont=1', file),
    ]);
    expect(deployment).toMatchObject({ code: 1, output: expect.stringContaining('finished with status "failed"') });
    expect(invalid).toMatchObject({ code: 1, output: expect.stringMatching(/not valid.*count/is) });
    expect(faulty).toMatchObject({ code: 1, output: expect.stringContaining('Did you mean "count"?') });
  });
});
