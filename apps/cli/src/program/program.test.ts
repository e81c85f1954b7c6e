import { readFileSync } from 'node:fs';
import { expect, jest, test } from '@jest/globals';
import { CATALOGUE } from './catalogue.js';
import { ClientCommand } from './client-command.js';

// The real one looks for the package from where the built file lies.
jest.unstable_mockModule('../installation.js', () => ({ version: '0', droverScript: '', examplesDirectory: '' }));
const { createProgram, withNoun } = await import('./program.js');

const below = (command) => command.commands.flatMap((each) => [each, ...below(each)]);

/** What the command would be called with. */
async function parse(line: string) {
  const words = withNoun(
    (line.replace(/ [#>|] .*/, '').match(/'[^']*'|"[^"]*"|\S+/g) ?? []).map((word) =>
      word.replace(/^(['"])(.*)\1$/, '$2'),
    ),
  );
  const program = await createProgram(words[0]);
  let called;
  for (const command of [program, ...below(program)]) {
    command.configureOutput({ writeErr: () => undefined });
    if (command.commands.length === 0)
      command.action(() => void (called = { flags: command.opts(), operands: command.processedArgs }));
  }
  await program.parseAsync(words, { from: 'user' });
  return called;
}

test('the catalogue names exactly the commands that it adds', async () => {
  const names = Object.values(CATALOGUE).flatMap((entries) => entries.flatMap((entry) => entry.names));
  expect((await createProgram()).commands.map((command) => command.name())).toEqual(names);
});

test('every client command has examples, and they and those of the manual are accepted', async () => {
  const verbs = below(await createProgram()).filter(
    (each) => each instanceof ClientCommand && each.commands.length === 0 && each.name() !== 'version',
  );
  const examplesIn = (text: string) => [...text.matchAll(/^ *drover (.*)/gm)].map(([, line]) => line);
  const examples = verbs.map((verb) => {
    let help = '';
    verb.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return examplesIn(help);
  });
  expect(verbs.filter((_, at) => examples[at].length === 0).map((verb) => verb.name())).toEqual([]);
  for (const line of [...examples.flat(), ...examplesIn(readFileSync('docs/cli.md', 'utf8'))]) {
    await expect(parse(line).then(() => line)).resolves.toBe(line);
  }
});

test.each([
  [
    'node drain -enable -yes=true -detach=false -deadline=5m n',
    { enable: true, yes: true, deadline: 300_000 },
    [['n']],
  ],
  ['node drain n -m -force', { message: '-force' }, [['n']]],
  ['job inspect -version 2 web', { version: 2 }, ['web']],
  ['logs -fn20 web -stderr', { follow: true, lines: 20, stderr: true }, ['web', undefined]],
  ['exec -it web ls -la --json', { stdin: true, tty: true }, ['web', ['ls', '-la', '--json']]],
  ['exec -i=false web -task t -- ls', { stdin: false, task: 't' }, ['web', ['ls']]],
])('drover %s is read as in nomad', async (line, flags, operands) => {
  const called = await parse(line);
  expect(called).toMatchObject({ flags, operands });
  expect([called.flags.detach, called.flags.force, called.flags.json]).toEqual([undefined, undefined, undefined]);
});

test.each([
  ['node drain -enable -disable n', 'cannot be used with'],
  ['node drain -force -no-deadline n', 'cannot be used with'],
  ['node drain -self', "unknown option '--self'"],
  ['node drain -yes=maybe n', '--yes must be true or false'],
  ['node drain -deadline 5 n', 'with a unit'],
  ['job status -tokn=secret', /^[^=]*unknown option '--tokn'[^=]*$/],
])('drover %s is refused', (line, message) => expect(parse(line)).rejects.toThrow(message));
