import { isUtf8 } from 'node:buffer';
import type { Budget } from '../hcl/budget.js';
import { Problem } from '../hcl/errors.js';
import { evaluate } from '../hcl/evaluate.js';
import { parseJson } from '../hcl/parse-json.js';
import { Source } from '../hcl/source.js';
import { encodeJson, Mapping, Sequence, type Value } from '../hcl/value.js';
import { define, explaining, onText, type FunctionTable } from './define.js';
import { csv } from './libraries.js';

const CSV_SETUP_STEPS = 200;

/** As Go writes JSON. */
export function encodeJsonForHtml(value: Value): string {
  return encodeJson(value).replace(
    /[<>&\u2028\u2029]/g,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function decodeBase64(text: string): Buffer {
  const joined = text.replace(/[\r\n]/g, '');
  if (joined.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(joined)) throw new Problem('the text is not Base64');
  return Buffer.from(joined, 'base64');
}

export function decodeUtf8(bytes: Uint8Array, subject: string): string {
  if (!isUtf8(bytes)) throw new Problem(`${subject} is not UTF-8 text`);
  return Buffer.from(bytes).toString();
}

function decodeCsv(text: string, budget: Budget): Value {
  budget.spend(CSV_SETUP_STEPS + text.length * 2);
  const options = { bom: true, skip_empty_lines: true, record_delimiter: ['\r\n', '\n'] };
  const [header, ...rows] = explaining('invalid CSV', () => csv().parse(text, options));
  if (!header) throw new Problem('the CSV has no header line');
  if (new Set(header).size < header.length) throw new Problem('two columns of the CSV have the same name');
  budget.spendOnSize(rows.length * header.join('').length);
  const records = rows.map((row) => new Mapping(header.map((name, column) => [name, row[column] ?? ''])));
  return new Sequence(records, 'list');
}

function decodeJson(text: string, budget: Budget): Value {
  budget.spend(text.length);
  return explaining('invalid JSON', () => evaluate(parseJson(new Source('text', text)), { budget }));
}

function encodeForQuery(text: string, budget: Budget): string {
  budget.spend(text.length / 4);
  // The buffer replaces halves of surrogate pairs, on which the encoder would throw.
  return encodeURIComponent(Buffer.from(text).toString())
    .replace(/[!'()*]/g, (one) => `%${one.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll('%20', '+');
}

export const encodingFunctions: FunctionTable = {
  base64decode: onText((text) => decodeUtf8(decodeBase64(text), 'the result')),
  base64encode: onText((text) => Buffer.from(text).toString('base64')),
  csvdecode: onText(decodeCsv),
  jsondecode: onText(decodeJson),
  jsonencode: define(1, (args) => encodeJsonForHtml(args.value(0))),
  urlencode: onText(encodeForQuery),
};
