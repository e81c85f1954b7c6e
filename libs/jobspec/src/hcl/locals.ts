import { readAttributes } from './body.js';
import { Fatal } from './errors.js';
import { evaluate } from './evaluate.js';
import { bind, Namespace, type Scope } from './scope.js';
import type { Block } from './syntax.js';
import type { Value } from './value.js';

/** Adds `local` to the scope. Locals may refer to each other in any order; of two with one name, the later counts. */
export function withLocals(blocks: readonly Block[], outer: Scope): Scope {
  const attributes = blocks.flatMap(({ body }) => readAttributes(body));
  const expressions = new Map(attributes.map(({ name, expression }) => [name, expression]));
  const values = new Map<string, Value>();
  const underWay = new Set<string>();

  function get(name: string): Value {
    const expression = expressions.get(name);
    if (values.has(name) || !expression) return values.get(name) ?? null;
    if (underWay.has(name)) {
      const chain = [...underWay, name];
      throw new Fatal(`locals refer to each other in a circle: ${chain.slice(chain.indexOf(name)).join(' -> ')}`);
    }
    underWay.add(name);
    try {
      const value = evaluate(expression, scope);
      values.set(name, value);
      return value;
    } finally {
      underWay.delete(name);
    }
  }

  const scope = bind(outer, 'local', new Namespace('local', new Set(expressions.keys()), get));
  for (const name of expressions.keys()) get(name);
  return scope;
}
