import type { Constraint } from '../jobspec/spec.js';
import { matchesPattern } from './pattern.js';
import { resolveTarget, type NodeFacts } from './target.js';
import { satisfiesRange } from './version.js';

/** A side is undefined when the node has no value for it. */
type Test = (left: string | undefined, right: string | undefined) => boolean;

function whenBothSet(test: (left: string, right: string) => boolean): Test {
  return (left, right) => left !== undefined && right !== undefined && test(left, right);
}

const NUMBER_PATTERN = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
const INTEGER_PATTERN = /^[+-]?\d{1,20}$/;

function order<T extends string | number | bigint>(left: T, right: T): number {
  return left < right ? -1 : Number(left > right);
}

/** As numbers when both sides are numbers, otherwise as text. */
function compare(left: string, right: string): number {
  if (INTEGER_PATTERN.test(left) && INTEGER_PATTERN.test(right)) return order(BigInt(left), BigInt(right));
  if (NUMBER_PATTERN.test(left) && NUMBER_PATTERN.test(right)) return order(Number(left), Number(right));
  return order(left, right);
}

function members(list: string): string[] {
  return list.split(',').map((member) => member.trim());
}

function presence(have: string, wanted: string): boolean[] {
  const present = new Set(members(have));
  return members(wanted).map((member) => present.has(member));
}

const equals = whenBothSet((left, right) => left === right);
const differs: Test = (left, right) => left !== right;
const containsAll = whenBothSet((left, right) => presence(left, right).every(Boolean));

const TESTS = new Map<string, Test>([
  ['=', equals],
  ['==', equals],
  ['is', equals],
  ['!=', differs],
  ['not', differs],
  ['<', whenBothSet((left, right) => compare(left, right) < 0)],
  ['<=', whenBothSet((left, right) => compare(left, right) <= 0)],
  ['>', whenBothSet((left, right) => compare(left, right) > 0)],
  ['>=', whenBothSet((left, right) => compare(left, right) >= 0)],
  ['regexp', whenBothSet(matchesPattern)],
  ['version', whenBothSet((left, right) => satisfiesRange(left, right, 'version'))],
  ['semver', whenBothSet((left, right) => satisfiesRange(left, right, 'semver'))],
  ['set_contains', containsAll],
  ['set_contains_all', containsAll],
  ['set_contains_any', whenBothSet((left, right) => presence(left, right).some(Boolean))],
  ['is_set', (left) => left !== undefined],
  ['is_not_set', (left) => left === undefined],
  // These depend on where the other allocations are, which placement judges.
  ['distinct_hosts', () => true],
  ['distinct_property', () => true],
]);

export const OPERANDS: readonly string[] = [...TESTS.keys()];

export function meetsConstraint({ LTarget, Operand, RTarget }: Constraint, node: NodeFacts): boolean {
  return TESTS.get(Operand)?.(resolveTarget(LTarget, node), resolveTarget(RTarget, node)) ?? false;
}

/** The key under which a placement failure counts the nodes that this constraint ruled out. */
export function describeConstraint({ LTarget, Operand, RTarget }: Constraint): string {
  return `${LTarget} ${Operand} ${RTarget}`;
}
