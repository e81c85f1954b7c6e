import { asBool, asItems, asNumber, asPairs, asString, convert } from './convert.js';
import { didYouMean, Fatal, HclError, located, placed, Problem, quote } from './errors.js';
import { MAX_KEY_LENGTH } from './limits.js';
import { settled } from './number.js';
import { applyOperator, itemAt } from './operators.js';
import { parseTemplateText } from './parse-expression.js';
import { bind, lookUp, Namespace, type Scope } from './scope.js';
import type { Expression, ExpressionOf, Loop, Step } from './syntax.js';
import { typeOf, unify } from './types.js';
import { checkSize, describeValue, Mapping, normalized, Sequence, sizeOf, type Value } from './value.js';

/** Making an error takes as long as this many plain expressions. */
const CAUGHT_ERROR_STEPS = 200;
const ITERATION_STEPS = 3;

export function evaluate(expression: Expression, scope: Scope): Value {
  try {
    scope.budget.enter();
    return compute(expression, scope);
  } catch (error) {
    throw placed(error, expression.at);
  } finally {
    scope.budget.leave();
  }
}

/** Evaluates and converts. `subject` starts the error if the conversion fails. */
export function evaluateAs<Result>(
  expression: Expression,
  scope: Scope,
  subject: string,
  read: (value: Value) => Result,
): Result {
  const value = evaluate(expression, scope);
  return located(expression.at, subject, () => {
    scope.budget.spendOnSize(sizeOf(value));
    return read(value);
  });
}

/** The value, or the error that a file may recover from. */
export function attempt(expression: Expression, scope: Scope): Value | HclError {
  try {
    return evaluate(expression, scope);
  } catch (error) {
    if (!(error instanceof HclError) || error.fatal) throw error;
    scope.budget.spend(CAUGHT_ERROR_STEPS);
    return error;
  }
}

function compute(node: Expression, scope: Scope): Value {
  switch (node.kind) {
    case 'literal':
      return node.value;
    case 'group':
      return evaluate(node.inner, scope);
    case 'reference':
      return resolve(node, scope);
    case 'access':
      return follow(evaluate(node.target, scope), node.steps, scope);
    case 'tuple':
      return new Sequence(node.items.map((item) => evaluate(item, scope)));
    case 'object':
      return new Mapping(node.entries.map(({ key, value }) => [keyOf(key, scope), evaluate(value, scope)]));
    case 'call':
      return call(node, scope);
    case 'unary':
      return evaluateAs(node.operand, scope, `Invalid operand of "${node.operator}"`, (operand) =>
        node.operator === '!' ? !asBool(operand) : settled(asNumber(operand).neg()),
      );
    case 'binary': {
      const [left, right] = [evaluate(node.left, scope), evaluate(node.right, scope)];
      const subject = `Invalid operand of "${node.operator}"`;
      return located(node.at, subject, () => applyOperator(node.operator, left, right, scope.budget));
    }
    case 'conditional':
      return choose(node, scope);
    case 'for':
      return comprehend(node, scope);
    case 'template':
      return concatenate(node.parts.map((part) => textOf(part, scope)));
    case 'template-for':
      return concatenate(iterate(node.loop, scope).map((inner) => textOf(node.body, inner)));
    case 'json-string':
      scope.budget.spendOnSize(node.text.length);
      if (!scope.functions || !/[$%]\{/.test(node.text)) return normalized(node.text);
      scope.budget.spend(node.text.length);
      return evaluate(parseTemplateText(node.text, { ...node.at, offset: node.at.offset + 1 }), scope);
  }
}

function textOf(expression: Expression, scope: Scope): string {
  return evaluateAs(expression, scope, 'This cannot be put in a string', asString);
}

function holds(condition: Expression, scope: Scope): boolean {
  return evaluateAs(condition, scope, 'Invalid condition', asBool);
}

function keyOf(expression: Expression, scope: Scope): string {
  const key = evaluateAs(expression, scope, 'Invalid key', asString);
  if (key.length > MAX_KEY_LENGTH) throw new Fatal(`a key is longer than the limit of ${MAX_KEY_LENGTH} characters`);
  return key;
}

function concatenate(parts: readonly string[]): string {
  checkSize(parts.reduce((length, part) => length + part.length, 0));
  return normalized(parts.join(''));
}

function resolve({ name, steps, written }: ExpressionOf<'reference'>, scope: Scope): Value {
  const root = lookUp(scope, name);
  if (root === undefined) {
    if (scope.keepsUndefined) return written;
    throw new Problem(
      `${quote(name)} cannot be referred to here. If it is text, put it in quotes, and write \${ as $\${`,
    );
  }
  if (!(root instanceof Namespace)) return follow(root, steps, scope);
  const [first] = steps;
  if (first?.kind !== 'key') {
    scope.budget.spend(root.names.size * ITERATION_STEPS);
    return new Mapping([...root.names].map((member) => [member, root.get(member)]));
  }
  const member = keyOf(first.key, scope);
  if (root.names.has(member)) return follow(root.get(member), steps.slice(1), scope);
  throw new Problem(`no ${root.noun} named ${quote(member)} is declared.${didYouMean(member, root.names)}`);
}

function follow(start: Value, steps: readonly Step[], scope: Scope): Value {
  let value = start;
  for (const step of steps) {
    const from = value;
    if (step.kind === 'key') {
      const key = evaluate(step.key, scope);
      scope.budget.spendOnSize(sizeOf(key));
      value = located(step.at, undefined, () => itemAt(from, key));
      continue;
    }
    const items = from instanceof Sequence ? from.items : from === null ? [] : [from];
    scope.budget.spend(1 + items.length);
    const results = items.map((item) => follow(item, step.each, scope));
    value = new Sequence(results, from instanceof Sequence && from.kind !== 'tuple' ? 'list' : 'tuple');
  }
  return value;
}

/** The result takes the type that both results share. Errors in the one that is not chosen do not count. */
function choose({ condition, whenTrue, whenFalse }: ExpressionOf<'conditional'>, scope: Scope): Value {
  const [chosen, passed] = holds(condition, scope) ? [whenTrue, whenFalse] : [whenFalse, whenTrue];
  const value = evaluate(chosen, scope);
  if (typeof value === 'string' && passed.kind === 'template') return value;
  const other = attempt(passed, scope);
  if (other instanceof HclError) return value;
  scope.budget.spendOnSize(ITERATION_STEPS * (sizeOf(value) + sizeOf(other)));
  const type = unify([typeOf(value), typeOf(other)]);
  if (type) return convert(value, type);
  if ([Sequence, Mapping].some((shape) => value instanceof shape && other instanceof shape)) return value;
  throw new Problem(
    `both results of a condition must have one type, not ${describeValue(value)} and ${describeValue(other)}`,
  );
}

function iterate({ keyName, valueName, collection }: Loop, scope: Scope): Scope[] {
  const pairs = evaluateAs(collection, scope, 'Invalid collection for "for"', asPairs);
  scope.budget.spend(pairs.length * ITERATION_STEPS);
  return pairs.map(([key, value]) => bind(keyName ? bind(scope, keyName, key) : scope, valueName, value));
}

function comprehend({ loop, key, value, groups, condition }: ExpressionOf<'for'>, scope: Scope): Value {
  const scopes = iterate(loop, scope).filter((inner) => !condition || holds(condition, inner));
  if (!key) return new Sequence(scopes.map((inner) => evaluate(value, inner)));
  const grouped = new Map<string, Value[]>();
  for (const inner of scopes) {
    const name = keyOf(key, inner);
    const group = grouped.get(name) ?? [];
    if (group.length > 0 && !groups) {
      throw new HclError(key.at, `Two items give the key ${quote(name)}. To group them, put "..." after the value.`);
    }
    group.push(evaluate(value, inner));
    grouped.set(name, group);
  }
  return new Mapping([...grouped].map(([name, group]) => [name, groups ? new Sequence(group) : (group[0] ?? null)]));
}

function call({ name, args, expandsLast, at }: ExpressionOf<'call'>, scope: Scope): Value {
  const { functions, budget } = scope;
  if (!functions) throw new Problem(`only constants may be written here, so ${name}() cannot be called`);
  const callee = functions.get(name);
  if (!callee) throw new Problem(`there is no function named ${quote(name)}.${didYouMean(name, functions.keys())}`);
  const { minArgs, maxArgs } = callee;
  const checkCount = ({ length }: readonly unknown[]): void => {
    if (length >= minArgs && length <= maxArgs) return;
    const most = maxArgs === minArgs ? '' : maxArgs === Infinity ? ' or more' : ` to ${maxArgs}`;
    throw new Problem(`it takes ${minArgs}${most} argument${maxArgs === 1 ? '' : 's'}, not ${length}`);
  };

  return located(at, `${name}()`, () => {
    if ('callLazily' in callee) {
      if (expandsLast) throw new Problem('its arguments cannot be expanded with "..."');
      checkCount(args);
      return callee.callLazily(args, scope);
    }
    const values = args.flatMap((arg, index) =>
      expandsLast && index === args.length - 1
        ? evaluateAs(arg, scope, 'Cannot expand', asItems)
        : [evaluate(arg, scope)],
    );
    checkCount(values);
    if (callee.shallow) return callee.call(values, budget);
    for (const value of values) budget.spendOnSize(ITERATION_STEPS * sizeOf(value));
    const result = callee.call(values, budget);
    checkSize(sizeOf(result));
    budget.spendOnSize(sizeOf(result));
    return result;
  });
}
