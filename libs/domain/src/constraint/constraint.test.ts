import { expect, test } from '@jest/globals';
import { describeConstraint, meetsConstraint, resolveTarget } from './index.js';

const node = {
  id: 'id',
  name: 'n1',
  datacenter: 'dc1',
  pool: 'gpu',
  nodeClass: 'big',
  attributes: { 'kernel.name': 'linux' },
  meta: { rack: 'r1' },
};

function meets(value, Operand, RTarget) {
  return meetsConstraint(
    { LTarget: '${meta.x}', Operand, RTarget },
    { ...node, meta: value === undefined ? {} : { x: value } },
  );
}

test.each([
  ['${node.unique.id}', 'id'],
  ['${node.unique.name}', 'n1'],
  ['${node.datacenter}', 'dc1'],
  ['${node.pool}', 'gpu'],
  ['${node.class}', 'big'],
  ['${attr.kernel.name}', 'linux'],
  ['${meta.rack}', 'r1'],
  ['plain', 'plain'],
  ['${meta.none}', undefined],
  ['${meta.constructor}', undefined],
  ['${node.other}', undefined],
  ['${meta.rack', undefined],
])('%s resolves to %s', (target, value) => {
  expect(resolveTarget(target, node)).toBe(value);
});

test.each([
  ['a', '=', 'a', true],
  ['a', '==', 'b', false],
  ['a', 'is', 'a', true],
  [undefined, '=', '${meta.none}', false],
  ['a', '!=', 'a', false],
  ['a', 'not', 'b', true],
  [undefined, '!=', 'a', true],
  ['9', '<', '10', true],
  ['2.5', '>', '10', false],
  ['b', '>=', 'a', true],
  ['1.0', '<=', '1', true],
  ['9007199254740993', '>', '9007199254740992', true],
  [undefined, '<', '1', false],
  ['ubuntu-22', 'regexp', 'u-\\d+$', true],
  ['debian', 'regexp', '^u', false],
  ['a', 'regexp', '(', false],
  [`${'a'.repeat(5000)}!`, 'regexp', '^(a+)+$', false],
  ['a, b,c', 'set_contains', 'c, a', true],
  ['a,b', 'set_contains_all', 'a,c', false],
  ['a,b', 'set_contains_any', 'c,b', true],
  ['a,b', 'set_contains_any', 'c', false],
  ['', 'is_set', '', true],
  [undefined, 'is_set', '', false],
  [undefined, 'is_not_set', '', true],
  [undefined, 'distinct_hosts', '', true],
  [undefined, 'distinct_property', '', true],
  ['a', 'unknown', 'a', false],
  ['1.10.0', 'version', '>= 1.9, < 2', true],
  ['v1.2', 'version', '1.2.0', true],
  ['1.2.0', 'version', '!= 1.2', false],
  ['1.2.0', 'version', '> 1.2', false],
  ['none', 'version', '>= 0', false],
  ['1.9.0', 'version', '~> 1.2', true],
  ['2.0.0', 'version', '~> 1.2', false],
  ['1.3.0', 'version', '~> 1.2.3', false],
  ['1.3.0-beta1', 'version', '>= 0.6.1', false],
  ['1.3.0-beta2', 'version', '>= 1.3.0-beta1', true],
  ['1.3.0-beta1', 'semver', '>= 0.6.1', true],
  ['1.3.0-beta1', 'semver', '>= 1.3.0', false],
  ['1.0.0-rc.10', 'semver', '> 1.0.0-rc.9', true],
  ['1.0.0+build', 'semver', '= 1.0.0', true],
])('case %#: a node is judged by its value', (value, operand, wanted, verdict) => {
  expect({ operand, wanted, verdict: meets(value, operand, wanted) }).toEqual({ operand, wanted, verdict });
});

test('patterns still match once more have been seen than the cache holds', () => {
  const numbers = Array.from({ length: 600 }, (_, index) => String(index % 300));
  expect(numbers.every((number) => meets(number, 'regexp', `^${number}$`))).toBe(true);
});

test('a constraint is described as in a placement failure', () => {
  expect(describeConstraint({ LTarget: '${attr.kernel.name}', Operand: '=', RTarget: 'linux' })).toBe(
    '${attr.kernel.name} = linux',
  );
});
