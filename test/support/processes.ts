import { readdirSync, readFileSync } from 'node:fs';

function commandLineOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  } catch {
    return ''; // It has ended.
  }
}

/** The living processes whose command line has `text` in it. */
export function commandLinesWith(text: string): { pid: number; line: string }[] {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.map((pid) => ({ pid, line: commandLineOf(pid) })).filter(({ line }) => line.includes(text));
}
