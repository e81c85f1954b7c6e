import type { Position } from './source.js';
import type { Value } from './value.js';

export type BinaryOperator = '||' | '&&' | '==' | '!=' | '<=' | '>=' | '<' | '>' | '+' | '-' | '*' | '/' | '%';

/** `.name`, `[key]`, or a splat with the steps that it applies to each item. */
export type Step = { readonly at: Position } & (
  { readonly kind: 'key'; readonly key: Expression } | { readonly kind: 'splat'; readonly each: readonly Step[] }
);

export interface Loop {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
}

export interface Entry {
  readonly key: Expression;
  readonly value: Expression;
}

type Node =
  | { kind: 'literal'; value: Value }
  /** A variable and the constant steps after it. `written` is its text as an interpolation, for when it is undefined. */
  | { kind: 'reference'; name: string; steps: readonly Step[]; written: string }
  | { kind: 'access'; target: Expression; steps: readonly Step[] }
  /** In parentheses, or alone in a template. */
  | { kind: 'group'; inner: Expression }
  | { kind: 'tuple'; items: readonly Expression[] }
  | { kind: 'object'; entries: readonly Entry[] }
  | { kind: 'call'; name: string; args: readonly Expression[]; expandsLast: boolean }
  | { kind: 'unary'; operator: '!' | '-'; operand: Expression }
  | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression }
  | { kind: 'conditional'; condition: Expression; whenTrue: Expression; whenFalse: Expression }
  | { kind: 'for'; loop: Loop; key?: Expression; value: Expression; groups: boolean; condition?: Expression }
  | { kind: 'template'; parts: readonly Expression[] }
  | { kind: 'template-for'; loop: Loop; body: Expression }
  /** A template, plain text or a type, depending on where it stands. */
  | { kind: 'json-string'; text: string };

export type Expression = Readonly<Node> & { readonly at: Position };
export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export interface Attribute {
  readonly name: string;
  readonly expression: Expression;
  readonly at: Position;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
  readonly at: Position;
}

export interface Content {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly Block[];
}

/** JSON does not tell attributes from blocks, so a body is read against a schema, with `readBody`. */
export type Body = { readonly at: Position } & (
  ({ readonly syntax: 'native' } & Content) | { readonly syntax: 'json'; readonly entries: readonly Entry[] }
);

/** The name, if the expression is a bare one. */
export function keywordOf(expression: Expression): string | undefined {
  if (expression.kind === 'json-string') return expression.text;
  return expression.kind === 'reference' && expression.steps.length === 0 ? expression.name : undefined;
}
