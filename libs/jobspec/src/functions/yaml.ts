import type { ScalarTag } from 'yaml';
import type { Budget } from '../hcl/budget.js';
import { asString } from '../hcl/convert.js';
import { Problem } from '../hcl/errors.js';
import { numberOf } from '../hcl/number.js';
import { checkDepth, encodeJson, Mapping, Sequence, sizeOf, type Value } from '../hcl/value.js';
import { define, explaining, onText, type FunctionTable } from './define.js';
import { yaml } from './libraries.js';

const PARSE_STEPS_PER_CHARACTER = 15;
const LINE_WIDTH = 80;

/** Nomad reads YAML 1.2, with the booleans and dates of 1.1. */
const OLDER_SCALARS: ScalarTag[] = [
  {
    tag: 'tag:yaml.org,2002:bool',
    default: true,
    test: /^(?:[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|[Tt]rue|TRUE|[Ff]alse|FALSE)$/,
    resolve: (text) => /^(?:y|on|t)/i.test(text),
  },
  {
    tag: 'tag:yaml.org,2002:timestamp',
    default: true,
    test: /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))?$/,
    resolve: (text) => (text.includes('T') ? text.replace(/\.\d+/, '') : `${text}T00:00:00Z`),
  },
];

function fromYaml(node: unknown, budget: Budget, depth: number): Value {
  // Aliases can make a document far larger than its text, and even circular.
  checkDepth(depth);
  budget.spend(2);
  if (node === null || typeof node === 'string' || typeof node === 'boolean') return node;
  if (typeof node === 'number' || typeof node === 'bigint') return numberOf(node);
  const inner = (part: unknown): Value => fromYaml(part, budget, depth + 1);
  if (Array.isArray(node)) return new Sequence(node.map(inner));
  if (node instanceof Map) return new Mapping([...node].map(([key, value]) => [asString(inner(key)), inner(value)]));
  throw new Problem('the YAML holds a tag that HCL has no value for');
}

function decodeYaml(text: string, budget: Budget): Value {
  // The library looks for an alias's anchor through the whole document.
  budget.spend(text.length * (PARSE_STEPS_PER_CHARACTER + text.split('*').length / 64));
  const options = { customTags: OLDER_SCALARS, intAsBigInt: true, mapAsMap: true, merge: true, uniqueKeys: false };
  return fromYaml(
    explaining('invalid YAML', (): unknown => yaml().parse(text, { ...options, logLevel: 'error' })),
    budget,
    0,
  );
}

// The encoder is our own because the text must be Nomad's to the byte: a template that differs replaces allocations.

const ESCAPES = new Map(
  Object.entries({
    '\0': '0',
    '\x07': 'a',
    '\b': 'b',
    '\t': 't',
    '\n': 'n',
    '\v': 'v',
    '\f': 'f',
    '\r': 'r',
    '\x1B': 'e',
    '\x85': 'N',
    '"': '"',
    '\\': '\\',
  }),
);

function quoted(text: string): string {
  const escaped = text.replace(/["\\\p{Cc}\u{10000}-\u{10FFFF}]/gu, (one) => {
    const digits = (one.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return `\\${ESCAPES.get(one) ?? (one.length > 1 ? `U${digits.padStart(8, '0')}` : `x${digits.padStart(2, '0')}`)}`;
  });
  return `"${escaped}"`;
}

/** A quoted string breaks at the first single space past the line's width. */
function folded(text: string, column: number, indent: string): string {
  const [first = '', ...words] = quoted(text).split(/(?<![ "]) (?!"$)/);
  let width = column + first.length;
  const rest = words.map((word) => {
    const breaks = width > LINE_WIDTH;
    const written = breaks ? `${indent}${word.startsWith(' ') ? '\\' : ''}${word}` : ` ${word}`;
    width = (breaks ? 0 : width) + written.length;
    return breaks ? `\n${written}` : written;
  });
  return first + rest.join('');
}

function literalBlock(text: string, indent: string): string {
  const chomping = !text.endsWith('\n') ? '-' : text === '\n' || text.endsWith('\n\n') ? '+' : '';
  const lines = text.replace(/\n$/, '').split('\n');
  return [`|${/^[ \n]/.test(text) ? '2' : ''}${chomping}`, ...lines.map((line) => line && indent + line)].join('\n');
}

function isFilled(value: Value): boolean {
  return value instanceof Sequence ? value.items.length > 0 : value instanceof Mapping && value.entries.size > 0;
}

/** The value as it goes on from `column`, with `indent` before its further lines. */
function toYaml(value: Value, column: number, indent: string): string {
  if (typeof value === 'string') {
    const fitsBlock = value.includes('\n') && !/ \n| $|[^\P{Cc}\n]|[\u{10000}-\u{10FFFF}]/u.test(value);
    return fitsBlock ? literalBlock(value, indent || '  ') : folded(value, column, indent || '  ');
  }
  const deeper = `${indent}  `;
  if (value instanceof Sequence && isFilled(value)) {
    return value.items.map((item) => `- ${toYaml(item, deeper.length, deeper)}`).join(`\n${indent}`);
  }
  if (!(value instanceof Mapping) || !isFilled(value)) return encodeJson(value);
  const entries = [...value.entries].map(([name, item]) => {
    const key = `${quoted(name)}:`;
    if (!isFilled(item)) return `${key} ${toYaml(item, indent.length + key.length + 1, deeper)}`;
    const inner = item instanceof Sequence ? indent : deeper;
    return `${key}\n${inner}${toYaml(item, inner.length, inner)}`;
  });
  return entries.join(`\n${indent}`);
}

export const yamlFunctions: FunctionTable = {
  yamldecode: onText(decodeYaml),
  yamlencode: define(1, (args) => {
    const value = args.value(0);
    args.budget.spend(sizeOf(value));
    const isPlain = typeof value !== 'string' && !(value instanceof Sequence) && !(value instanceof Mapping);
    return `${toYaml(value, 0, '')}\n${isPlain ? '...\n' : ''}`;
  }),
};
