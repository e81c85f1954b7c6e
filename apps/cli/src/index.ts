import { CommanderError } from 'commander';
import { messageOf } from '#libs/errors';
import { COMPLETE } from './completion/scripts.js';
import { EXIT, NotSafe } from './program/exit.js';
import { createProgram, withNoun } from './program/program.js';
import { reportToDev } from './service/lifetime.js';
import { escaped } from './terminal/text.js';

function write(stream: NodeJS.WriteStream, text: string): Promise<unknown> {
  return new Promise((written) => stream.write(text, written));
}

async function printCompletions(typed: readonly string[]): Promise<void> {
  const words = typed.length > 1 ? withNoun(typed) : typed;
  const [{ complete }, program] = await Promise.all([
    import('./completion/complete.js'),
    createProgram(words.length > 1 ? words[0] : ''),
  ]);
  await write(process.stdout, (await complete(program, words)).map((line) => `${line}\n`).join(''));
}

async function run(typed: readonly string[]): Promise<void> {
  if (typed[0] === COMPLETE) return printCompletions(typed.slice(1));
  // Commander's own `help` goes only one word deep.
  const args = withNoun(typed[0] === 'help' ? [...typed.slice(1), '--help'] : typed);
  await (await createProgram(args[0])).parseAsync(args, { from: 'user' });
}

/** Runs the `drover` command to its end and returns the exit code. */
export async function main(args: readonly string[]): Promise<number> {
  try {
    await run(args);
    return Number(process.exitCode ?? EXIT.done); // A command that has more to say than success sets it.
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode; // Commander has printed it.
    const message = messageOf(error);
    await write(process.stderr, `drover: ${escaped(message, '\n\t')}\n`);
    await reportToDev({ type: 'failed', message });
    return error instanceof NotSafe ? EXIT.notSafe : EXIT.failed;
  }
}
