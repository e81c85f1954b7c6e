// What a page's `console` blocks tell a reader to type, and what they say will be printed.
import { tokensOf } from './pages.js';

export interface Step {
  /** As typed, comment included; or `^C`. */
  readonly command: string;
  /** 0, unless its comment says "exits with N". */
  readonly exitCode: number;
  readonly shown: string;
}

export const CTRL_C = '^C';
const LEFT_OUT = '...';

/** What differs from run to run. */
const VARYING: readonly (readonly [RegExp, string])[] = [
  [/^\d\d:\d\d:\d\d /, ''], // Progress has the time only in a pipe.
  [/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(, index | +)\d+/, '<commit>'],
  [/\b[0-9a-f]{8}\b/g, '<id>'],
  [/127\.0\.0\.1:\d+/g, '<address>'],
  [/node-[23]/g, '<another node>'],
  [/^\d+ visits/, '<some> visits'],
  [/\s+/g, ' '],
];

export function stepsOf(page: string): Step[] {
  return tokensOf(page)
    .flatMap((token) => (token.type === 'code' && token.lang === 'console' ? token.text.split(/^(?=\$ )/m) : []))
    .map((text) => {
      if (text.includes(CTRL_C)) return { command: CTRL_C, exitCode: 0, shown: text.replace(CTRL_C, '') };
      const [, command, shown = ''] = /^\$ (.*)\n?([^]*)/.exec(text) ?? [];
      if (!command) throw new Error(`${page} shows output of no command:\n${text}`);
      return { command, exitCode: Number(/# exits with (\d+)/.exec(command)?.[1] ?? 0), shown };
    });
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => VARYING.reduce((steady, [pattern, name]) => steady.replace(pattern, name), line).trim())
    .filter(Boolean);
}

/** How `printed` differs from `shown`. Order is not compared, since some rows are sorted by random IDs. */
export function differences(shown: string, printed: string): string[] {
  const expected = linesOf(shown);
  const rest = linesOf(printed);
  const missing: string[] = [];
  for (const line of expected.filter((each) => each !== LEFT_OUT)) {
    if (rest.includes(line)) rest.splice(rest.indexOf(line), 1);
    else missing.push(`not printed: ${line}`);
  }
  return expected.includes(LEFT_OUT) ? missing : [...missing, ...rest.map((line) => `not on the page: ${line}`)];
}
