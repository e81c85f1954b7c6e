import { parseHcl, readAttributes, readBody, requireAttribute, type Schema } from './body.js';
import type { Budget } from './budget.js';
import { asBool, asString, convert } from './convert.js';
import { didYouMean, HclError, located, quote } from './errors.js';
import { evaluate, evaluateAs } from './evaluate.js';
import { parseExpressionText } from './parse-expression.js';
import { bind, Namespace, type Scope } from './scope.js';
import { describePosition, Source, type Position } from './source.js';
import type { Attribute, Block, Expression } from './syntax.js';
import { readType, typeOf, type Type } from './types.js';
import type { Value } from './value.js';

/** From the weakest to the strongest. */
export interface VariableInputs {
  /** By the variable's name, without `NOMAD_VAR_`. Those that the file does not declare are ignored. */
  readonly environment?: ReadonlyMap<string, string>;
  readonly files?: readonly Source[];
  readonly flags?: ReadonlyMap<string, string>;
  /** Ignore files' and flags' values for variables that are not declared. */
  readonly allowUndeclared?: boolean;
}

interface Rule {
  readonly condition: Expression;
  readonly message: Expression;
}

interface Variable {
  readonly name: string;
  readonly at: Position;
  readonly rules: readonly Rule[];
  /** As declared, or else that of the default. */
  type?: Type;
  given?: { readonly value: Value; readonly at: Position };
}

const VARIABLE: Schema = {
  subject: 'a variable block',
  attributes: ['type', 'default', 'description'],
  blocks: new Map([['validation', 0]]),
};
const VALIDATION: Schema = {
  subject: 'a validation block',
  attributes: ['condition', 'error_message'],
  blocks: new Map(),
};

function assign(variable: Variable, expression: Expression, budget: Budget): Value {
  const subject = `Invalid value for the variable ${quote(variable.name)}`;
  const value = evaluateAs(expression, { budget }, subject, (given) =>
    convert(given, variable.type ?? { kind: 'any' }),
  );
  variable.given = { value, at: expression.at };
  return value;
}

function withDefault(variable: Variable, fallback: Attribute | undefined, budget: Budget): Variable {
  if (!fallback) return variable;
  const value = assign(variable, fallback.expression, budget);
  return { ...variable, type: variable.type ?? typeOf(value) };
}

function readRule(block: Block): Rule {
  const content = readBody(block.body, VALIDATION);
  return {
    condition: requireAttribute(content, 'condition', block).expression,
    message: requireAttribute(content, 'error_message', block).expression,
  };
}

function declare(block: Block, budget: Budget): Variable[] {
  if (block.type === 'variables') {
    return readAttributes(block.body).map((one) => withDefault({ name: one.name, at: one.at, rules: [] }, one, budget));
  }
  const [name = ''] = block.labels;
  if (!/^[\p{ID_Start}_][\p{ID_Continue}-]*$/u.test(name)) {
    throw new HclError(
      block.at,
      'The name of a variable starts with a letter, and holds letters, digits, "_" and "-".',
    );
  }
  const { attributes, blocks } = readBody(block.body, VARIABLE);
  const type = attributes.get('type');
  const variable = { name, at: block.at, rules: blocks.map(readRule), type: type && readType(type.expression) };
  return [withDefault(variable, attributes.get('default'), budget)];
}

/** Text from a flag or the environment is the value itself, unless the variable's type calls for HCL. */
function assignText(variable: Variable, text: string, origin: string, budget: Budget): void {
  const at = { source: new Source(origin, text), offset: 0 };
  const kind = variable.type?.kind ?? 'string';
  const isBareWord = kind === 'any' && !/^\s*([[{"]|(-?[\d.]+|true|false|null)\s*$)/.test(text);
  const isPlain = isBareWord || kind === 'string' || kind === 'number' || kind === 'bool';
  assign(variable, isPlain ? { kind: 'literal', value: text, at } : parseExpressionText(text, at), budget);
}

function applyInputs(variables: ReadonlyMap<string, Variable>, inputs: VariableInputs, budget: Budget): void {
  const find = (name: string, at: Position): Variable | undefined => {
    if (variables.has(name) || inputs.allowUndeclared) return variables.get(name);
    throw new HclError(at, `The job file declares no variable ${quote(name)}.${didYouMean(name, variables.keys())}`);
  };
  for (const [name, text] of inputs.environment ?? []) {
    const variable = variables.get(name);
    if (variable) assignText(variable, text, `NOMAD_VAR_${name}`, budget);
  }
  for (const { name, expression, at } of (inputs.files ?? []).flatMap((file) => readAttributes(parseHcl(file)))) {
    const variable = find(name, at);
    if (variable) assign(variable, expression, budget);
  }
  for (const [name, text] of inputs.flags ?? []) {
    const variable = find(name, { source: new Source('-var', name), offset: 0 });
    if (variable) assignText(variable, text, `-var ${name}`, budget);
  }
}

function validate({ name, at, rules, given }: Variable, scope: Scope): void {
  for (const { condition, message } of rules) {
    if (evaluateAs(condition, scope, 'Invalid condition', asBool)) continue;
    const text = located(message.at, 'Invalid error_message', () => asString(evaluate(message, scope)));
    const rule = `The rule is at ${describePosition(condition.at)}.`;
    throw new HclError(given?.at ?? at, `Invalid value for the variable ${quote(name)}: ${text.trim()} ${rule}`);
  }
}

/** Gives `var` from a file's `variable` and `variables` blocks and from the values that the user supplies. */
export function resolveVariables(blocks: readonly Block[], inputs: VariableInputs, scope: Scope): Namespace {
  const variables = new Map<string, Variable>();
  for (const variable of blocks.flatMap((block) => declare(block, scope.budget))) {
    const { name, at } = variable;
    const earlier = variables.get(name);
    if (earlier)
      throw new HclError(at, `The variable ${quote(name)} is already declared at ${describePosition(earlier.at)}.`);
    variables.set(name, variable);
  }
  applyInputs(variables, inputs, scope.budget);
  for (const { name, at, given } of variables.values()) {
    if (given) continue;
    const ways = `-var ${name}=VALUE, in a variable file or in NOMAD_VAR_${name}`;
    throw new HclError(at, `The variable ${quote(name)} is not set. Give it a default, or set it with ${ways}.`);
  }
  const values = new Namespace(
    'variable',
    new Set(variables.keys()),
    (name) => variables.get(name)?.given?.value ?? null,
  );
  for (const variable of variables.values()) validate(variable, bind(scope, 'var', values));
  return values;
}
