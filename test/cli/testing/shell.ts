import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { checkout } from '../../support/drover-process.js';
import { until } from '../../support/until.js';

export const DROVER = `${checkout}bin/drover.js`;
export const ESCAPE = '\u001b';
export const COLUMNS = 80;

export type Variables = Readonly<Record<string, string>>;

const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** A program that is running. Nothing of the tester's own settings reaches it. */
export class Run {
  stdout = '';
  stderr = '';
  readonly exited: Promise<number | null>;
  private readonly child: ChildProcessWithoutNullStreams;
  private running = true;

  constructor([program = '', ...args]: readonly string[], env: Variables) {
    this.child = spawn(program, args, { env: { PATH: process.env.PATH, TERM: 'xterm', SHELL: '/bin/sh', ...env } });
    this.child.stdin.on('error', () => undefined);
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.exited = new Promise((resolve, reject) => this.child.once('close', resolve).once('error', reject));
    void this.exited.finally(() => (this.running = false));
  }

  /** In a real pseudo-terminal. Both of its streams arrive as `stdout`. */
  static onTerminal(words: readonly string[], env: Variables, rows = 40): Run {
    const line = `stty cols ${COLUMNS} rows ${rows}; exec ${words.map(quoted).join(' ')}`;
    return new Run(['script', '--quiet', '--return', '--flush', '--command', line, '/dev/null'], env);
  }

  type(text: string): void {
    this.child.stdin.write(text);
  }

  interrupt(): Promise<number | null> {
    this.child.kill('SIGINT');
    return this.exited;
  }

  async shows(text: string): Promise<void> {
    const isShown = (): boolean => stripVTControlCharacters(this.stdout + this.stderr).includes(text);
    await until(() => isShown() || !this.running, { what: `the output ${text}`, pollMs: 20 });
    if (!isShown()) throw new Error(`It ended without ${JSON.stringify(text)}:\n${this.stdout}${this.stderr}`);
  }

  async finish(input = ''): Promise<{ code: number | null; stdout: string; stderr: string }> {
    this.child.stdin.end(input);
    return { code: await this.exited, stdout: this.stdout, stderr: this.stderr };
  }

  /** What is left on a terminal's screen, once lines have been drawn over others. */
  get screen(): string {
    const [first = '', ...redraws] = this.stdout.split(new RegExp(`\r${ESCAPE}\\[(?=\\d+A)`));
    const linesOf = (text: string): string[] => stripVTControlCharacters(text).split('\r\n');
    let lines = linesOf(first);
    for (const redraw of redraws) {
      lines = [...lines.slice(0, -1 - parseInt(redraw)), ...linesOf(redraw.replace(/^\d+A/, ''))];
    }
    return lines.join('\n');
  }
}
