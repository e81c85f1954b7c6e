// Each test plants a change in a copy of the build, and runs what `npm run build` and `npm run freeze` run.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { FORMAT_LEVEL } from '#libs/domain';
import { checkout } from '../support/drover-process.js';

const root = mkdtempSync(join(tmpdir(), 'drover-guard-'));
const undo: (() => void)[] = [];

function copy(path: string): void {
  rmSync(join(root, path), { recursive: true, force: true });
  cpSync(join(checkout, path), join(root, path), {
    recursive: true,
    filter: (file) => !/\.(map|test\.ts)$/.test(file),
  });
}

beforeAll(() => {
  for (const path of ['apps', 'libs', 'dist', 'package.json', 'tsconfig.json', 'test/formats']) copy(path);
  symlinkSync(join(checkout, 'node_modules'), join(root, 'node_modules'));
  // Recording a data directory takes a cluster, and is not what is tested here.
  writeFileSync(join(root, 'dist/test/formats/data/record.js'), 'export const recordDataDirectory = () => {};');
});
afterEach(() => undo.splice(0).forEach((step) => step()));
afterAll(() => rmSync(root, { recursive: true, force: true }));

function write(path: string, text: string): void {
  writeFileSync(join(root, path), text);
  undo.push(() => rmSync(join(root, path), { force: true }));
}

function plant(module: string, old: string | RegExp, planted: string): void {
  const path = `dist/libs/domain/src/${module}`;
  const text = readFileSync(join(root, path), 'utf8');
  expect(text).toMatch(old);
  writeFileSync(join(root, path), text.replace(old, planted));
  undo.push(() => copy(path));
}

function run(...args: string[]): { status: number | null; lines: string[] } {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  return { status, lines: (stdout + stderr).split('\n').filter((line) => /^\S/.test(line)) };
}
const guard = (...args: string[]) => run('dist/test/formats/main.js', ...args);
const failure = (...lines: RegExp[]) => ({ status: 1, lines: lines.map((line) => expect.stringMatching(line)) });

test('the compiler refuses a value that has not come from decode', () => {
  const source = `import { follow, State, type LogRecord } from './index.js';
    export const take = (record: LogRecord) => follow(new State(), record);`;
  write('libs/domain/src/planted.ts', source);
  const only = { extends: './tsconfig.json', include: ['libs/domain/src/planted.ts'] };
  write('planted.json', JSON.stringify(only));
  const compiled = run('node_modules/typescript/bin/tsc', '-p', 'planted.json', '--noEmit');
  expect(compiled.status).not.toBe(0);
  expect(compiled.lines).toEqual([expect.stringMatching(/planted\.ts.*not assignable to parameter of type 'Current</)]);
});

test('the build refuses the ways round the compiler', () => {
  write('libs/log/src/planted.ts', 'follow(state, JSON.parse(text));\nfollow(state, record as Current<LogRecord>);');
  expect(guard('check')).toEqual(failure(/planted\.ts:1 bypasses decode with JSON\.parse/, /planted\.ts:2 .* a cast/));
});

test('the build refuses a chain that lacks a step', () => {
  plant('node/model.js', /upcasters: (\w+)/, 'upcasters: $1.filter((step) => step.from !== 2)');
  expect(guard('check')).toEqual(failure(/^node lacks a step from version 2 to 3/));
});

test('the build refuses a changed schema, and blames only the document that changed', () => {
  plant('jobspec/spec.js', 'Priority:', 'Colour: z.string().optional(), Priority:');
  expect(guard('check')).toEqual(failure(/^job@\d+ has changed without a new version: .*Colour/));
  expect(guard('freeze')).toEqual(failure(/^job@\d+ has changed without a new version/));
});

test('the build refuses an upcaster that has changed its mind', () => {
  plant(
    'node/model.js',
    /upcasters: (\w+)/,
    `upcasters: $1.map((step) => ({ ...step, lift: (old) => ({ ...step.lift(old), name: 'x' }) }))`,
  );
  expect(guard('check').lines[0]).toMatch(/^node@1 has a fixture that no longer decodes to its recorded value: .*name/);
});

test('the build refuses a change to a default of the job parser, also beside a new version of the job', () => {
  undo.push(() => copy('test/formats'));
  expect(guard('freeze', '--redo').status).toBe(0);
  plant('jobspec/parse-files.js', "'0644'", "'0600'");
  const drift = expect.stringMatching(/^job@5 has a fixture that no longer decodes to its recorded value: .*Perms/);
  expect(guard('check').lines).toContainEqual(drift);

  const step = `{ from: JOB_VERSION - 1, level: ${FORMAT_LEVEL}, schema: z.looseObject({}), lift: (old) => old }`;
  plant(
    'job/model.js',
    /JOB_VERSION = (\d+)([^]*)upcasters: (\w+)/,
    `JOB_VERSION = $1 + 1$2upcasters: [...$3, ${step}]`,
  );
  expect(guard('freeze').lines).toContainEqual(drift);
});

test('after a release, a new version needs a new level and a frozen fixture, and then the build passes', () => {
  undo.push(() => copy('test/formats'));
  write(`test/formats/level-${FORMAT_LEVEL}/RELEASED`, '');
  const next = FORMAT_LEVEL + 1;
  const step = `{ from: 1, level: ${next}, schema: z.object({}), lift: (old) => ({ ...old, by: 'someone' }) }`;
  plant('log/records.js', "record('restored', 1, {})", `record('restored', 2, { by: id }, [${step}])`);
  expect(guard('check')).toEqual(failure(/^log-record\/restored@2 names format level/));

  plant('schema/level.js', /FORMAT_LEVEL = \d+/, `FORMAT_LEVEL = ${next}`);
  expect(guard('check').lines).toContainEqual(expect.stringMatching(/^log-record\/restored@2 has no frozen fixture/));
  expect(guard('freeze').status).toBe(0);
  expect(guard('check')).toEqual({ status: 0, lines: [] });
});

test('a released level cannot be redone', () => {
  write(`test/formats/level-${FORMAT_LEVEL}/RELEASED`, '');
  expect(guard('freeze', '--redo')).toEqual(failure(/is released, and cannot be redone/));
});
