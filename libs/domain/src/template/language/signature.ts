// How a template's function declares its parameters.
import type { Sources } from '../sources.js';
import { Fault } from './errors.js';
import type { Meter } from './meter.js';
import { plain, wrongType, type Value } from './values.js';

/** What a function can reach during one render. */
export interface Context {
  readonly meter: Meter;
  readonly sources: Sources;
  readonly scratch: Map<string, Value>;
}

export interface TemplateFunction {
  (args: readonly Value[], context: Context): Value;
  /** It does not go through its lists and maps, so their size costs nothing. */
  readonly isShallow?: true;
}
export type Functions = Readonly<Record<string, TemplateFunction>>;

type Parameter<Argument> = (value: Value) => Argument;
type Arguments<List> = { -readonly [At in keyof List]: List[At] extends Parameter<infer Argument> ? Argument : never };

export const anything: Parameter<Value> = (value) => value;

export function text(value: Value): string {
  const given = plain(value);
  if (typeof given !== 'string') throw wrongType('a string', value);
  return given;
}

export function integer(value: Value): number {
  if (typeof value !== 'bigint' && !Number.isInteger(value)) throw wrongType('an integer', value);
  return Number(value);
}

export function list(value: Value): Value[] {
  if (value !== null && !Array.isArray(value)) throw wrongType('a list', value);
  return value ?? [];
}

export function map(value: Value): Map<string, Value> {
  if (!(value instanceof Map)) throw wrongType('a map', value);
  return value;
}

function read<List extends readonly Parameter<unknown>[]>(parameters: List, args: readonly Value[]): Arguments<List> {
  return parameters.map((parameter, at) => parameter(args[at])) as Arguments<List>;
}

function wrongCount(wanted: string | number, args: readonly Value[]): Fault {
  return new Fault(`wrong number of arguments: want ${wanted}, got ${args.length}`);
}

export function fixed<const List extends readonly Parameter<unknown>[]>(
  parameters: List,
  body: (args: Arguments<List>, context: Context) => Value,
): TemplateFunction {
  return (args, context) => {
    if (args.length !== parameters.length) throw wrongCount(parameters.length, args);
    return body(read(parameters, args), context);
  };
}

export function variadic<const List extends readonly Parameter<unknown>[], Rest>(
  parameters: List,
  rest: Parameter<Rest>,
  body: (args: Arguments<List>, rest: Rest[], context: Context) => Value,
): TemplateFunction {
  return (args, context) => {
    if (args.length < parameters.length) throw wrongCount(`at least ${parameters.length}`, args);
    return body(read(parameters, args), args.slice(parameters.length).map(rest), context);
  };
}

export function shallow(body: TemplateFunction): TemplateFunction {
  return Object.assign(body, { isShallow: true as const });
}

/** The commonest kind: one string in. */
export function ofText(body: (given: string, context: Context) => Value): TemplateFunction {
  return fixed([text], ([given], context) => body(given, context));
}
