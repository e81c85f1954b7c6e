import { expect, test } from '@jest/globals';
import { Source } from '../index.js';
import { valueOf } from '../testing/parse.js';
import type { VariableInputs } from './variables.js';

const given = (body: string, variables: VariableInputs = {}) =>
  valueOf('var.v', `variable "v" {\n${body}\n}`, { variables });
const flag = (text: string, name = 'v') => ({ flags: new Map([[name, text]]) });
const file = (text: string) => ({ files: [new Source('a.vars', text)] });

test('a flag beats a file, a later file an earlier one, a file the environment, and that the default', () => {
  const environment = new Map([['v', 'environment']]);
  const files = [new Source('a', 'v = "first"'), new Source('b', '{"v": "second ${a}"}')];
  const inputs = [{}, { environment }, { environment, files }, { environment, files, ...flag('flag') }];
  expect(inputs.map((one) => given('default = "default"', one))).toEqual([
    'default',
    'environment',
    'second ${a}',
    'flag',
  ]);
});

test.each([
  ['', '[1]', '[1]'],
  ['type = string', '"a" ${b}', '"a" ${b}'],
  ['default = 1', '2', 2],
  ['type = bool', 'true', true],
  ['type = list(string)', '["a", 1]', ['a', '1']],
  ['type = map(any)', '{ a = 1, b = "x" }', { a: '1', b: 'x' }],
  ['default = null', '[1]', [1]],
  ['default = null', 'a word', 'a word'],
])('with %j, the flag %j gives %j', (body, text, value) => {
  expect(given(body, flag(text))).toEqual(value);
});

test.each([
  ['type = string', {}, /^job.hcl:11:1: The variable "v" is not set/],
  ['default = 1', flag('x'), /^-var v:1:1: .*a number is required/],
  [
    'type = list(object({ a = number }))',
    file('v = [{ a = 1 }, {}]'),
    /^a.vars:1:5: .*item 1: the attribute "a" is required/,
  ],
  ['default = 1', flag('1', 'w'), /declares no variable "w". Did you mean "v"\?/],
  ['default = 1', file('\nw = 1'), /^a.vars:2:1: .*declares no variable "w"/],
  ['default = 1', file('v = upper("a")'), /Only constants/],
  ['type = strng', {}, /Did you mean "string"\?/],
  [
    'default = 5\nvalidation {\ncondition = var.v > 1\nerror_message = "Too few."\n}',
    file('v = 1'),
    /^a.vars:1:5: .*Too few\..*job.hcl:14:13/,
  ],
])('with %j, bad input is refused', (body, inputs, message) => {
  expect(() => given(body, inputs)).toThrow(message);
});

test('values for undeclared variables can be ignored', () => {
  expect(given('default = 1', { ...flag('2', 'w'), ...file('x = 3'), allowUndeclared: true })).toBe(1);
});
