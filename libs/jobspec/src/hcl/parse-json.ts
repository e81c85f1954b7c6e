import { HclError, located } from './errors.js';
import { parseNumber } from './number.js';
import { Scanner } from './scanner.js';
import type { Position, Source } from './source.js';
import type { Entry, Expression } from './syntax.js';

// `JSON.parse` would lose positions, the digits of long numbers, and repeated keys, which are repeated blocks.

function parseString(scanner: Scanner, at: Position): Expression {
  const start = scanner.offset - 1;
  while (scanner.match(/[^"\\\p{Cc}]+|[\x7F-\x9F]|\\["\\/bfnrt]|\\u[\da-fA-F]{4}/uy) !== undefined);
  if (!scanner.matchText('"')) throw scanner.unexpected('a valid JSON escape or the closing quote');
  return { kind: 'json-string', text: String(JSON.parse(scanner.text.slice(start, scanner.offset))), at };
}

function parseList<Item>(scanner: Scanner, closer: string, parseItem: () => Item): Item[] {
  return scanner.nested(() => {
    const items: Item[] = [];
    while (!scanner.sees(closer)) {
      items.push(parseItem());
      if (!scanner.take(',')) break;
    }
    if (!scanner.take(closer)) throw scanner.unexpected(`"," or "${closer}"`);
    return items;
  }, false);
}

function parseEntry(scanner: Scanner): Entry {
  const at = scanner.skip().here;
  if (!scanner.matchText('"')) throw scanner.unexpected('a key in double quotes');
  const key = parseString(scanner, at);
  scanner.expect(':', 'after the key');
  return { key, value: parseValue(scanner) };
}

function parseValue(scanner: Scanner): Expression {
  const at = scanner.skip(true).here;
  scanner.countTerm();
  if (scanner.matchText('"')) return parseString(scanner, at);
  if (scanner.matchText('{'))
    return { kind: 'object', entries: parseList(scanner, '}', () => parseEntry(scanner)), at };
  if (scanner.matchText('[')) return { kind: 'tuple', items: parseList(scanner, ']', () => parseValue(scanner)), at };
  const word = scanner.match(/true|false|null/y);
  if (word) return { kind: 'literal', value: word === 'null' ? null : word === 'true', at };
  const digits = scanner.match(/-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y);
  if (!digits) throw scanner.unexpected('a JSON value');
  return { kind: 'literal', value: located(at, undefined, () => parseNumber(digits) ?? null), at };
}

/** Comments and trailing commas, which editors allow in JSON, are allowed here too. */
export function parseJson(source: Source): Expression {
  const scanner = new Scanner(source.text, { source, offset: 0 });
  const value = parseValue(scanner);
  if (!scanner.skip(true).ended)
    throw new HclError(scanner.here, 'There is more text after the end of the JSON value.');
  return value;
}
