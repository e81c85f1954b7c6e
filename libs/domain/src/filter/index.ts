import { Evaluator } from './evaluate.js';
import { parseExpression } from './parse.js';

export { FilterError } from './syntax.js';

/** Throws `FilterError` for an unknown field, a value of the wrong type, or too much work over all its calls. */
export type Filter = (subject: object) => boolean;

/**
 * Compiles a go-bexpr filter for one request, or throws `FilterError`. `mapFields` names the fields whose keys are
 * users' own: a key missing from those is absent, and any other missing field is a mistake.
 */
export function parseFilter(source: string, mapFields: ReadonlySet<string>): Filter {
  const expression = parseExpression(source);
  const evaluator = new Evaluator(mapFields);
  return (subject) => evaluator.holds(expression, subject);
}
