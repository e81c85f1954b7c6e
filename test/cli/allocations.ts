import { beforeAll, expect, test } from '@jest/globals';
import { until } from '../support/until.js';
import { jobFile, type Operator } from './testing/operator.js';
import { COLUMNS, ESCAPE } from './testing/shell.js';

const LAST_LINE = `${ESCAPE}[31mred${ESCAPE}[0m ${ESCAPE}]0;title\u0007\n`;

export function allocations(operator: Operator): void {
  let id = '';

  beforeAll(async () => {
    const script = `trap 'echo hup' HUP; seq 3000; printf '\\033[31mred\\033[0m \\033]0;title\\007\\n'; echo oops >&2; while :; do sleep 600 & wait; done`;
    await operator.say('job run -', jobFile('talker', { script }));
    [{ ID: id }] = await operator.running('talker');
    await until(async () => (await operator.say('alloc logs -stderr talker')) === 'oops\n');
  });

  test('logs and files reach a pipe exactly, and a terminal as plain text', async () => {
    const terminal = operator.onTerminal('logs -stdout -n 1 talker');
    const [both, tail, file, listing] = await Promise.all([
      operator.run(`alloc logs ${id.slice(0, 8)} t`),
      operator.say('alloc logs -tail -n=2 -job talk'),
      operator.say('alloc fs -n 2 talker.g[0] alloc/logs/t.stdout.0'),
      operator.say('alloc fs talker alloc'),
      terminal.exited,
    ]);
    const numbers = Array.from({ length: 3000 }, (_, at) => `${at + 1}\n`).join('');
    expect(both).toEqual({ code: 0, stdout: numbers + LAST_LINE, stderr: 'oops\n' });
    expect([tail, file]).toEqual([`3000\n${LAST_LINE}`, `3000\n${LAST_LINE}`]);
    expect(listing).toMatch(/^d.* logs\/$/m);
    expect(terminal.stdout).toBe('red \\u001b]0;title\\u0007\r\n');
  });

  test('a followed log shows what a signal causes', async () => {
    const logs = operator.start('alloc logs -f -stdout -n 1 talker');
    await logs.shows('red');
    await operator.say(`alloc signal -s SIGHUP ${id}`);
    await logs.shows('hup');
    await logs.interrupt();
    expect(logs.stdout).toBe(`${LAST_LINE}hup\n`);
  });

  test("exec passes on input, the command's own flags and its exit code", async () => {
    const input = 'é'.repeat(300_000);
    const result = await operator.run(
      ['alloc', 'exec', '-task', 't', id, 'sh', '-ec', 'cat; echo "$@" >&2; exit 7', 'sh', '-json', '--help'],
      { input },
    );
    expect(result).toEqual({ code: 7, stdout: input, stderr: '-json --help\n' });
  });

  test('exec on a terminal gives the command one of the same size, and Enter ~ . leaves it', async () => {
    const shell = operator.onTerminal([
      'exec',
      'talker',
      'sh',
      '-c',
      'stty size; read line; echo "got $line"; sleep 600',
    ]);
    await shell.shows(`40 ${COLUMNS}`);
    shell.type('this\r');
    await shell.shows('got this');
    shell.type('~.');
    expect(await shell.exited).toBe(1);
    expect(shell.stdout).toContain('drover: Left the command, which is killed.\r\n');
  });

  test('one allocation is restarted or stopped, and never one that was chosen for the user', async () => {
    expect(await operator.run('alloc stop talker')).toMatchObject({ code: 1, stderr: expect.stringContaining(id) });
    await operator.say('alloc restart talker.g[0]');
    await until(async () => /Task t\nrunning, 1 restart/.test(await operator.say('alloc status talker')));
    await operator.say(`alloc stop ${id.slice(0, 8)}`);
    expect(await operator.get(`allocation/${id}`)).toMatchObject({ DesiredStatus: 'stop' });
  });
}
