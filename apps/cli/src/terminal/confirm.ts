import { createInterface } from 'node:readline';
import { NotSafe } from '../program/exit.js';
import { escaped } from './text.js';

/** Returns only if `--yes` or a person at the terminal accepts the risk that has just been shown. */
export async function acceptRisk(question: string, yes = false): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new NotSafe('Nothing was changed, since this is not safe. Add --yes to do it anyway.');
  }
  process.stderr.write(`${escaped(question)} [y/N] `);
  const reader = createInterface({ input: process.stdin, terminal: false });
  const answer = await new Promise<string | undefined>((resolve) =>
    reader.once('line', resolve).once('close', resolve),
  );
  reader.close();
  if (answer === undefined) process.stderr.write('\n');
  if (!/^y(es)?$/i.test(answer?.trim() ?? '')) throw new NotSafe('Nothing was changed.');
}
