import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { Operator } from './testing/operator.js';
import { DROVER, ESCAPE, Run } from './testing/shell.js';

export function administration(operator: Operator): void {
  test('a variable is written in the namespace of the environment, and is not replaced by accident', async () => {
    await operator.say('namespace apply -', 'name = "ml"\nmeta { team = "a" }');
    await operator.say('namespace apply -description Models ml');
    expect(await operator.get('namespace/ml')).toMatchObject({ Description: 'Models', Meta: { team: 'a' } });

    const env = { DROVER_NAMESPACE: 'ml', NOMAD_NAMESPACE: 'overruled' };
    const file = await operator.file('key.pem', 'two\nlines\n');
    await operator.run(['var', 'put', 'db/main', 'password=-', `key=@${file}`], { env, input: 'swordfish' });
    const again = await operator.run('var put db/main user=x', { env });
    expect(again).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(/^drover: db\/main exists. [^{]*$/) });
    await operator.say('var put -namespace ml -merge db/main user=\\@x');
    expect((await operator.get('var/db/main?namespace=ml')).Items).toEqual({
      password: 'swordfish',
      key: 'two\nlines\n',
      user: '@x',
    });
    expect(await operator.say('var get -namespace=ml -item key db/main')).toBe('two\nlines\n');
    await operator.say('var purge -namespace=ml db/main');
    expect(await operator.get('var/db/main?namespace=ml')).toBe(404);
  });

  test('a token does what its role allows, and is told what it lacks', async () => {
    await operator.say('acl policy apply nodes -', 'node { policy = "read" }');
    await operator.say('acl role create -name ops -policy nodes');
    const { SecretID } = JSON.parse(await operator.say('acl token create -name ci -role-name ops -ttl 8h -json'));
    const env = { DROVER_TOKEN: SecretID };
    const [allowed, denied, without, self] = await Promise.all([
      operator.run('node status node-1', { env }),
      operator.run('node drain node-1', { env }),
      operator.run('job status', { env: { NOMAD_TOKEN: '' } }),
      operator.run('acl token self', { env }),
    ]);
    expect(allowed).toMatchObject({ code: 0, stdout: expect.stringMatching(/Status +ready, eligible/) });
    expect(denied).toMatchObject({ code: 1, stderr: expect.stringMatching(/Permission denied.*may not PUT .*drain/) });
    expect(without).toMatchObject({ code: 1, stderr: expect.stringContaining('Give a token') });
    expect(self.stdout).toMatch(/Policies +role ops\n.*Expires +in [78]h/s);
    expect(self.stdout).not.toContain(SecretID);
    await operator.say('acl token delete ci');
    expect(await operator.run('node status', { env })).toMatchObject({ code: 1 });
  });

  test("a user's text cannot steer a terminal, and colour is only for one that wants it", async () => {
    const Description = `a${ESCAPE}[2J\u009b2J\u202e\nb`;
    await operator.say('pool apply -', JSON.stringify({ Name: 'odd', Description }));
    const [coloured, plain, json, error] = [
      operator.onTerminal('pool status odd'),
      operator.onTerminal('node pool list', { NO_COLOR: '1' }),
      operator.onTerminal('pool info -json odd'),
      operator.onTerminal(['var', 'get', Description]),
    ] as const;
    await Promise.all([coloured, plain, json, error].map(({ exited }) => exited));
    expect(coloured.stdout).toContain(`${ESCAPE}[2mDescription`);
    for (const { stdout } of [coloured, plain]) expect(stdout).toContain('a\\u001b[2J\\u009b2J\\u202e\\nb');
    for (const { stdout } of [plain, json, error]) expect(stdout).toMatch(/^[ -~\r\n]+$/);
    expect(JSON.parse(json.stdout)).toMatchObject({ Description });
  });

  test('the schema is shown and upgraded', async () => {
    expect(await operator.say('schema status')).toMatch(/Format level +\d+, the newest/);
    expect(JSON.parse(await operator.say('schema upgrade --json'))).toMatchObject({ Away: [] });
  });

  test("bash completes commands, flags and the cluster's names", async () => {
    const tab = async (...words: string[]): Promise<string[]> => {
      const script =
        'source <("$1" completion bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _drover; echo "${COMPREPLY[*]}"';
      const { stdout } = await new Run(['bash', '-c', script, 'bash', DROVER, ...words], operator.env).finish();
      return stdout.split(/\s/).filter(Boolean).sort();
    };
    const offers = await Promise.all([
      tab('de'),
      tab('node', 'drain', '-dr'),
      tab('node', 'drain', '-m', 'why', 'no'),
      tab('history', 'pool', 'def'),
      tab('node', 'status', '--address', '=', `${operator.env.NOMAD_ADDR}/elsewhere`, ''),
    ]);
    expect(offers).toEqual([['deployment', 'dev'], ['--dry-run'], ['node-1', 'node-2'], ['default'], []]);
  });

  test('no client command loads server code, and only one that reads a file loads the parser', async () => {
    const loadedBy = async (line: string, at: number): Promise<string[]> => {
      // V8's coverage files list every script that was loaded.
      const directory = join(operator.directory, `coverage-${at}`);
      expect(await operator.run(line, { env: { NODE_V8_COVERAGE: directory }, input: 'job "j" {}' })).toMatchObject({
        code: 0,
      });
      return readdirSync(directory).flatMap((file) =>
        JSON.parse(readFileSync(join(directory, file), 'utf8')).result.map(({ url }) => url),
      );
    };
    // The help loads every command.
    const [help = [], status = [], file = []] = await Promise.all(
      ['--help', 'node status', 'job run -output -'].map(loadedBy),
    );
    const partsOf = (urls: string[]): string[] =>
      [
        ...new Set(urls.flatMap((url) => /.*\/(?:node_modules|dist\/apps|dist\/libs)\/([^/]+)/.exec(url)?.[1] ?? [])),
      ].sort();
    expect(partsOf(status)).toEqual(['cli', 'commander', 'errors', 'get-east-asian-width', 'transport']);
    expect(status.filter((url) => /undici|cli\/src\/(dev|commands\/(job|services))\b/.test(url))).toEqual([]);
    expect(partsOf(help)).toEqual(partsOf(status));
    expect(partsOf(file)).toEqual(
      [...partsOf(status), 'decimal.js', 'domain', 'fastest-levenshtein', 'jobspec', 're2js', 'uuid'].sort(),
    );
  });
}
