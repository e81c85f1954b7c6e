import type { Budget } from './budget.js';
import type { Expression } from './syntax.js';
import type { Value } from './value.js';

/** Names under one root, such as `var` or `local`, which may be computed when they are first used. */
export class Namespace {
  constructor(
    /** For errors: `variable`. */
    readonly noun: string,
    readonly names: ReadonlySet<string>,
    readonly get: (name: string) => Value,
  ) {}
}

export type HclFunction = { readonly minArgs: number; readonly maxArgs: number } & (
  | {
      readonly call: (values: readonly Value[], budget: Budget) => Value;
      /** Takes the same time whatever the size of its arguments. */
      readonly shallow?: boolean;
    }
  /** For the few that decide themselves whether and how their arguments are evaluated. */
  | { readonly callLazily: (expressions: readonly Expression[], scope: Scope) => Value }
);

export interface Binding {
  readonly name: string;
  readonly value: Value | Namespace;
  readonly outer: Binding | undefined;
}

export interface Scope {
  readonly budget: Budget;
  /** Without them, only constants may be written, and strings in JSON are plain text. */
  readonly functions?: ReadonlyMap<string, HclFunction>;
  readonly bindings?: Binding;
  /** An undefined reference gives its own text, `${attr.kernel.name}`, for the scheduler or the agent to fill in. */
  readonly keepsUndefined?: boolean;
}

export function bind(scope: Scope, name: string, value: Value | Namespace): Scope {
  return { ...scope, bindings: { name, value, outer: scope.bindings } };
}

export function lookUp({ bindings }: Scope, name: string): Value | Namespace | undefined {
  let binding = bindings;
  while (binding && binding.name !== name) binding = binding.outer;
  return binding?.value;
}
