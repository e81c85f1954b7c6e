import { FUNCTIONS, problemWith } from './functions/index.js';
import { TemplateError } from './language/errors.js';
import { execute } from './language/execute.js';
import { Meter } from './language/meter.js';
import { parse } from './language/parse.js';
import type { Delimiters, Template } from './language/syntax.js';
import type { Need } from './needs.js';
import { Sources, type World } from './sources.js';

export type Compiled = { readonly template: Template } | { readonly problems: string[] };

export function compileTemplate(text: string, delimiters: Delimiters): Compiled {
  try {
    const template = parse(text, delimiters);
    const problems = [...template.functions].flatMap(([name, line]) => {
      const problem = problemWith(name);
      return problem === undefined ? [] : [new TemplateError(line, problem).message];
    });
    return problems.length > 0 ? { problems } : { template };
  } catch (error) {
    if (error instanceof TemplateError) return { problems: [error.message] };
    throw error;
  }
}

/** Why Drover could never render this: it does not parse, or calls what Drover lacks. Each begins with its line. */
export function templateProblems(text: string, delimiters: Delimiters): string[] {
  const compiled = compileTemplate(text, delimiters);
  return 'problems' in compiled ? compiled.problems : [];
}

type Outcome =
  | { readonly status: 'rendered'; readonly output: string }
  | { readonly status: 'failed'; readonly problem: string }
  | { readonly status: 'missing'; readonly missing: readonly string[] }
  /** Render again once its needs are answered. */
  | { readonly status: 'asking' };

export type Rendering = Outcome & { readonly needs: readonly Need[] };

export function renderTemplate(template: Template, world: World, failsOnMissingKey = false): Rendering {
  const sources = new Sources(world);
  const context = { meter: new Meter(world.processorMs), sources, scratch: new Map() };
  let outcome: Outcome;
  try {
    outcome = { status: 'rendered', output: execute(template, { functions: FUNCTIONS, context, failsOnMissingKey }) };
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    outcome = { status: 'failed', problem: error.message };
  }
  // An error may come only of the gaps.
  if (sources.lacksAnswers) outcome = { status: 'asking' };
  else if (sources.missing.size > 0) outcome = { status: 'missing', missing: [...sources.missing] };
  return { ...outcome, needs: [...sources.needs.values()] };
}
