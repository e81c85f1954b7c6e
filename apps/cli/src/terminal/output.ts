import { once } from 'node:events';
import { EXIT } from '../program/exit.js';
import { dim, render, unicodeEscape, UNPRINTABLE, type Text } from './text.js';

export interface OutputSettings {
  readonly json: boolean;
  readonly color: boolean;
  readonly verbose: boolean;
}

let settings: OutputSettings = { json: false, color: true, verbose: false };

export function configureOutput(given: OutputSettings): void {
  settings = given;
  // A reader that has had enough, such as `head`, is no fault to report.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE') process.exit(EXIT.readerLeft);
      if (stream === process.stdout) warn(`drover: Cannot write the output: ${error.message}`);
      process.exit(EXIT.failed);
    });
  }
}

export const isVerbose = (): boolean => settings.verbose;
export const wantsJson = (): boolean => settings.json;

/** Where words for people go. With `--json`, standard output holds the JSON alone. */
export function narration(): NodeJS.WriteStream {
  return settings.json ? process.stderr : process.stdout;
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

/** The cells in a line. Endless in a pipe, where no line is wrapped. */
export function lineWidth(stream = narration()): number {
  return (isTerminal(stream) && stream.columns) || Infinity;
}

export function drawn(lines: readonly Text[], stream: NodeJS.WriteStream): string {
  const { NO_COLOR, NOMAD_CLI_NO_COLOR } = process.env;
  const coloured = settings.color && isTerminal(stream) && !NO_COLOR && !NOMAD_CLI_NO_COLOR;
  return lines.map((line) => `${render(line, coloured)}\n`).join('');
}

export function printLines(lines: readonly Text[]): void {
  narration().write(drawn(lines, narration()));
}

/** One line, from its parts. */
export function print(...parts: Text[]): void {
  printLines([parts]);
}

/** On standard error. A string may hold several lines. */
export function warn(text: Text): void {
  process.stderr.write(drawn(typeof text === 'string' ? text.split('\n') : [text], process.stderr));
}

/** What to type next. Only for a person. */
export function hint(text: string): void {
  if (isTerminal(narration())) print(dim(text));
}

export function printJson(value: unknown, indent = 2): void {
  const json = JSON.stringify(value ?? null, null, indent);
  process.stdout.write(`${json.replace(UNPRINTABLE, (found) => (found === '\n' ? found : unicodeEscape(found)))}\n`);
}

/** A command's answer: the API's own with `--json`, and otherwise what `describe` makes of it. */
export async function show<Value>(
  value: Value,
  describe: (value: Value) => readonly Text[] | Promise<readonly Text[]>,
): Promise<void> {
  if (settings.json) printJson(value);
  else printLines(await describe(value));
}

/** Says what a write did, and with `--json` prints the API's answer too. */
export function report(answer: unknown, ...sentence: Text[]): void {
  if (sentence.length > 0) print(...sentence);
  if (settings.json) printJson(answer ?? {});
}

/** Holds a stream's source back while its reader is behind. */
export async function roomIn(stream: NodeJS.WriteStream): Promise<void> {
  if (stream.writableNeedDrain) await once(stream, 'drain');
}

/** The process exits next, and a pipe takes a long answer in several turns. */
export async function flushOutput(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) await new Promise((written) => stream.write('', written));
}
