import { parse as readYaml, stringify as writeYaml } from 'yaml';
import { Fault } from '../language/errors.js';
import { MAX_DEPTH, type Meter } from '../language/meter.js';
import { anything, fixed, ofText, type Functions, type TemplateFunction } from '../language/signature.js';
import { bytesOf, isNil, sortedEntries, Struct, textOf, type Value } from '../language/values.js';

/** The YAML library takes about this many steps' time for a character. */
const YAML_STEPS_PER_CHARACTER = 8;

type Data = null | boolean | string | bigint | number | Data[] | Map<string, Data>;

/** A map's keys are sorted, and a struct's fields keep their order. */
function dataOf(value: Value): Data {
  const all = (entries: Iterable<readonly [string, Value]>): Data =>
    new Map(Array.from(entries, ([key, part]) => [key, dataOf(part)]));
  if (value instanceof Struct) return value.traits.data === undefined ? all(value.fields) : dataOf(value.traits.data);
  if (value instanceof Map) return all(sortedEntries(value));
  return Array.isArray(value) ? value.map(dataOf) : (value ?? null);
}

function valueOf(parsed: unknown, depth = 0): Value {
  if (depth > MAX_DEPTH) throw new Fault(`a value is nested more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(parsed)) return parsed.map((part) => valueOf(part, depth + 1));
  if (typeof parsed === 'string' || typeof parsed === 'boolean') return parsed;
  if (typeof parsed === 'number' || typeof parsed === 'bigint') return parsed;
  if (parsed instanceof Date) return parsed.toISOString();
  if (typeof parsed !== 'object' || parsed === null) return null;
  return new Map(Object.entries(parsed).map(([key, part]) => [key, valueOf(part, depth + 1)]));
}

function jsonOf(data: Data, indent: string, margin = '\n'): string {
  if (typeof data === 'bigint') return String(data);
  if (isNil(data) || typeof data !== 'object') return JSON.stringify(data);
  const inner = margin + indent;
  const parts = Array.isArray(data)
    ? data.map((part) => jsonOf(part, indent, inner))
    : [...data].map(([key, part]) => `${JSON.stringify(key)}:${indent && ' '}${jsonOf(part, indent, inner)}`);
  const body = indent && parts.length > 0 ? inner + parts.join(`,${inner}`) + margin : parts.join();
  return Array.isArray(data) ? `[${body}]` : `{${body}}`;
}

const toJson = (indent: string, escapesHtml: boolean): TemplateFunction =>
  fixed([anything], ([value]) =>
    jsonOf(dataOf(value), indent).replace(
      escapesHtml ? /[<>&\u2028\u2029]/g : /[\u2028\u2029]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  );

/** A parser's own message would quote the text. */
function parsing<Parsed>(format: string, parse: () => Parsed): Parsed {
  try {
    return parse();
  } catch {
    throw new Fault(`the text is not valid ${format}`);
  }
}

const fromJson = ofText((given, { meter }) => {
  meter.step(given.length / 8);
  return given === '' ? new Map() : valueOf(parsing('JSON', (): unknown => JSON.parse(given)));
});

function fromYaml(given: string, meter: Meter): Value {
  meter.step(given.length * YAML_STEPS_PER_CHARACTER);
  const options = { version: '1.1', intAsBigInt: true, uniqueKeys: false, logLevel: 'error' } as const;
  return given === '' ? new Map() : valueOf(parsing('YAML', (): unknown => readYaml(given, options)));
}

function toYaml(value: Value, meter: Meter): string {
  const data = dataOf(value);
  meter.step(jsonOf(data, '').length);
  return writeYaml(data, { compat: 'yaml-1.1', indentSeq: false, lineWidth: 0, aliasDuplicateObjects: false }).trim();
}

function toBase64(given: string, meter: Meter): string {
  meter.step(given.length / 4);
  return btoa(Array.from(bytesOf(given), (byte) => String.fromCharCode(byte)).join(''));
}

const fromBase64 = ofText((given, { meter }) => {
  meter.step(given.length / 4);
  const binary = parsing('base64', () => atob(given.replaceAll('-', '+').replaceAll('_', '/')));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const decoded = textOf(bytes);
  const again = bytesOf(decoded);
  if (again.length === bytes.length && again.every((byte, at) => byte === bytes[at])) return decoded;
  throw new Fault('Drover does not support binary data in templates, and this is not UTF-8; decode it in the task');
});

const hashing = (algorithm: 'md5' | 'sha1' | 'sha256'): TemplateFunction =>
  ofText((given, { sources }) => sources.world.hash(algorithm, given));

export const encodingFunctions: Functions = {
  toJSON: toJson('', true),
  toJSONPretty: toJson('  ', true),
  toUnescapedJSON: toJson('', false),
  toUnescapedJSONPretty: toJson('  ', false),
  parseJSON: fromJson,
  toYAML: fixed([anything], ([value], { meter }) => toYaml(value, meter)),
  parseYAML: ofText((given, { meter }) => fromYaml(given, meter)),
  base64Encode: ofText((given, { meter }) => toBase64(given, meter)),
  base64URLEncode: ofText((given, { meter }) => toBase64(given, meter).replaceAll('+', '-').replaceAll('/', '_')),
  base64Decode: fromBase64,
  base64URLDecode: fromBase64,
  md5sum: hashing('md5'),
  sha256Hex: hashing('sha256'),

  sprig_toJson: toJson('', true),
  sprig_toPrettyJson: toJson('  ', true),
  sprig_toRawJson: toJson('', false),
  sprig_fromJson: fromJson,
  sprig_b64enc: ofText((given, { meter }) => toBase64(given, meter)),
  sprig_b64dec: fromBase64,
  sprig_sha1sum: hashing('sha1'),
  sprig_sha256sum: hashing('sha256'),
};
