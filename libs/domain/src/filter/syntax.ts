import type { RE2JS } from 're2js';

/** A filter that cannot be parsed, or that does not fit what it is applied to. */
export class FilterError extends Error {
  override readonly name = 'FilterError';
}

export type Selector = readonly string[];

export type Expression =
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Expression[] }
  | { readonly kind: 'not'; readonly part: Expression }
  | { readonly kind: 'equals' | 'contains'; readonly selector: Selector; readonly value: string }
  | { readonly kind: 'matches'; readonly selector: Selector; readonly pattern: RE2JS }
  | { readonly kind: 'empty' | 'nil'; readonly selector: Selector }
  | Quantifier;

export interface Quantifier {
  readonly kind: 'any' | 'all';
  readonly selector: Selector;
  /** One name binds a list's item or a map's key; two bind the index or key, and the value. */
  readonly names: readonly string[];
  readonly body: Expression;
}
