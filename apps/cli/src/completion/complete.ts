import type { Command, Option } from 'commander';
import { applyVariables } from '../flags/flag.js';
import { KINDS } from '../history/kinds.js';
import { Api } from '../remote/api.js';
import { escaped } from '../terminal/text.js';
import { LISTERS, type Candidate } from './names.js';
import { FILES, SCRIPTS } from './scripts.js';

/** Someone has pressed Tab, and the shell is frozen meanwhile. */
const PATIENCE_MS = 5000;
/** A name comes from other users, and lands on a command line. */
const PLAIN_WORD = /^\w[\w./@+-]*$|^--\w[\w-]*$/;
const FIXED: ReadonlyMap<string, readonly string[]> = new Map([
  ['shell', Object.keys(SCRIPTS)],
  ['kind', KINDS],
]);

interface Place {
  readonly command: Command;
  readonly operands: readonly string[];
  /** The flag whose value comes next. */
  readonly awaiting?: Option;
}

/** Walks the finished words. Flags that say where the cluster is are set on the way. */
function placeAfter(program: Command, words: readonly string[]): Place {
  let command = program;
  let awaiting: Option | undefined;
  const operands: string[] = [];
  // Bash has already split a flag from its value, and keeps the sign as a word.
  for (const word of words
    .filter((each) => each !== '=')
    .flatMap((each) => /^(-[\w-]+)=(.*)$/s.exec(each)?.slice(1) ?? each)) {
    const verb = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (awaiting) {
      command.setOptionValueWithSource(awaiting.attributeName(), word.replace(/^(['"])(.*)\1$/s, '$2'), 'cli');
      awaiting = undefined;
    } else if (/^-./.test(word)) {
      awaiting = command.options.find(
        ({ short, long, required }) => required && (short === word || long === word.replace(/^--?/, '--')),
      );
    } else if (verb) command = verb;
    else operands.push(word);
  }
  return { command, operands, awaiting };
}

/** The name in the usage of what comes next. */
function wantedAt({ command, operands, awaiting }: Place): string {
  if (awaiting) return awaiting.long === '--namespace' ? 'namespace' : (/<(.*)>/.exec(awaiting.flags)?.[1] ?? '');
  const wanted = command.registeredArguments;
  if (wanted[0]?.name() === 'kind' && operands.length === 1) return operands[0] ?? '';
  return (wanted[operands.length] ?? wanted.find(({ variadic }) => variadic))?.name() ?? '';
}

async function candidatesAt(place: Place, current: string): Promise<readonly Candidate[]> {
  const { command, awaiting } = place;
  if (!awaiting && current.startsWith('-'))
    return command.options.filter(({ hidden }) => !hidden).map(({ long = '', description }) => [long, description]);
  if (!awaiting && command.commands.length > 0)
    return command.commands.map((verb) => [verb.name(), verb.summary() || verb.description()]);
  const lister = LISTERS.get(wantedAt(place));
  if (!lister) return (FIXED.get(wantedAt(place)) ?? []).map((word) => [word]);
  applyVariables(command, process.env);
  return lister(new Api(command.opts(), AbortSignal.timeout(PATIENCE_MS)), current);
}

/** The lines for a completion script. The last word is the one being typed. */
export async function complete(program: Command, words: readonly string[]): Promise<string[]> {
  const current = (words.at(-1) ?? '').replace(/^=$/, '').replace(/^-(?=[a-z])/, '--');
  const place = placeAfter(program, words.slice(0, -1));
  if (!current.startsWith('-') && ['file', 'directory'].includes(wantedAt(place))) return [FILES];
  // A cluster that is out of reach, or a weak token, only means that there is nothing to offer.
  const candidates = await candidatesAt(place, current).catch(() => []);
  return candidates
    .filter(([word]) => word.startsWith(current) && PLAIN_WORD.test(word))
    .map(([word, description]) => (description ? `${word}\t${escaped(description)}` : word));
}
