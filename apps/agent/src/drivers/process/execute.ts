// A further command for a task that is a process, with or without a terminal.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { sendSignal } from '../../process/task-process.js';
import type { ExecRequest, Execution, TerminalSize } from '../driver.js';
import { runTool, toolPath } from '../tools.js';

/** After the command has ended, something that it left in the background may still hold its output open. */
const OUTPUT_GRACE_MS = 1000;
const SIGNAL_STATUS_BASE = 128;

type Environment = Readonly<Record<string, string>>;

const sizeWords = ({ rows, columns }: TerminalSize): string[] =>
  ['rows', Math.trunc(rows), 'cols', Math.trunc(columns)].map(String);

/** `script` makes the terminal. It takes a line of shell, so the words travel in the environment. */
function inTerminal(command: readonly string[], size: TerminalSize): { argv: string[]; variables: Environment } {
  if (process.platform !== 'linux') throw new Error('a terminal for a process needs a Linux node');
  const names = command.map((_, index) => `drover_word_${index}`);
  const line = [
    `${toolPath('stty')} ${sizeWords(size).join(' ')}`,
    `${toolPath('tty')} >&3`,
    `set -- ${names.map((name) => `"$${name}"`).join(' ')}`,
    `unset ${names.join(' ')}`,
    'exec "$@" 3>&-',
  ].join('; ');
  const words = Object.fromEntries(names.map((name, index) => [name, command[index] ?? '']));
  return { argv: [toolPath('script'), '-qefc', line, '/dev/null'], variables: { ...words, SHELL: '/bin/sh' } };
}

export async function execute(
  command: readonly string[],
  environment: Environment,
  cwd: string,
  { terminal, abort }: Pick<ExecRequest, 'terminal' | 'abort'>,
): Promise<Execution> {
  abort.throwIfAborted();
  const { argv, variables } = terminal ? inTerminal(command, terminal) : { argv: command, variables: {} };
  const [program = '', ...args] = argv;
  const env = { ...environment, ...variables };
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  const { stdin, stdout, stderr } = child;
  stdin.on('error', () => undefined); // It need not read its input.

  const named = child.stdio[3];
  const device = new Promise<string | undefined>((resolve) => {
    if (named instanceof Readable) createInterface(named).once('line', resolve);
    child.once('exit', () => resolve(undefined));
  });
  const hangUp = (): void => child.stdio.forEach((stream) => stream?.destroy());
  const end = (): void => {
    if (child.pid) sendSignal(-child.pid, 'SIGKILL');
    hangUp();
  };
  if (abort.aborted) end();
  abort.addEventListener('abort', end);
  let grace: NodeJS.Timeout | undefined;
  child.once('exit', () => {
    // Output that a slow reader has yet to take is not given up.
    grace = setInterval(() => stdout.readableLength + stderr.readableLength === 0 && hangUp(), OUTPUT_GRACE_MS);
  });
  const exited = new Promise<number>((resolve, reject) => {
    child.once('close', (code, signal) => {
      clearInterval(grace);
      abort.removeEventListener('abort', end);
      if (abort.aborted) reject(abort.reason);
      else resolve(code ?? SIGNAL_STATUS_BASE + (signal ? constants.signals[signal] : 0));
    });
  });
  exited.catch(() => undefined); // A caller that aborts need not wait.

  const resize = async (size: TerminalSize): Promise<void> => {
    const path = terminal && (await device);
    if (path && child.exitCode === null) await runTool('stty', ['-F', path, ...sizeWords(size)]);
  };
  return { stdin, stdout, stderr, exited, resize };
}
