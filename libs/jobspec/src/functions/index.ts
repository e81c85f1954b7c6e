import { convert } from '../hcl/convert.js';
import { HclError, Problem } from '../hcl/errors.js';
import { attempt, evaluateAs } from '../hcl/evaluate.js';
import type { HclFunction, Scope } from '../hcl/scope.js';
import type { Expression } from '../hcl/syntax.js';
import { readType, type Type } from '../hcl/types.js';
import type { Value } from '../hcl/value.js';
import { collectionFunctions } from './collections.js';
import { cryptoFunctions } from './crypto.js';
import type { FunctionTable } from './define.js';
import { encodingFunctions } from './encodings.js';
import { fileFunctions, type Files } from './files.js';
import { formatFunctions } from './format.js';
import { networkFunctions } from './networks.js';
import { numberFunctions } from './numbers.js';
import { stringFunctions } from './strings.js';
import { timeFunctions } from './times.js';
import { yamlFunctions } from './yaml.js';

function firstThatWorks(expressions: readonly Expression[], scope: Scope): Value {
  let last: HclError | undefined;
  for (const expression of expressions) {
    const outcome = attempt(expression, scope);
    if (!(outcome instanceof HclError)) return outcome;
    last = outcome;
  }
  throw new Problem(`every argument failed, the last with: ${last?.reason}`);
}

/** Reading a type is not counted as work, so a loop must not repeat it. */
const typesRead = new WeakMap<Expression, Type>();

function convertTo([value, type]: readonly Expression[], scope: Scope): Value {
  if (!value || !type) return null;
  const target = typesRead.get(type) ?? readType(type);
  typesRead.set(type, target);
  return evaluateAs(value, scope, 'convert()', (given) => convert(given, target));
}

const lazyFunctions: FunctionTable = {
  can: {
    minArgs: 1,
    maxArgs: 1,
    callLazily: (args, scope) => args.every((arg) => !(attempt(arg, scope) instanceof HclError)),
  },
  convert: { minArgs: 2, maxArgs: 2, callLazily: convertTo },
  try: { minArgs: 1, maxArgs: Infinity, callLazily: firstThatWorks },
};

/** Nomad's functions. Without `files`, those that need the file system are refused. */
export function standardFunctions(files?: Files): ReadonlyMap<string, HclFunction> {
  const tables = [
    lazyFunctions,
    numberFunctions,
    stringFunctions,
    formatFunctions,
    collectionFunctions,
    encodingFunctions,
    yamlFunctions,
    cryptoFunctions,
    networkFunctions,
    timeFunctions,
    fileFunctions(files),
  ];
  return new Map(tables.flatMap((table) => Object.entries(table)));
}
