import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { FilterError, parseFilter } from './index.js';

const job = {
  ID: 'web-1',
  ParentID: '',
  Priority: 50,
  Stop: false,
  Periodic: null,
  Datacenters: ['dc1', 'all'],
  Meta: { team: 'ops', 'a/b.c': 'x' },
  Groups: [
    { Name: 'api', Count: 3, Meta: {}, Tasks: [{ Driver: 'raw_exec' }] },
    { Name: 'cache', Count: 0, Meta: { tier: '2' }, Tasks: [] },
  ],
};
const holds = (source: string, subject: object = job) => parseFilter(source, new Set(['Meta']))(subject);

describe('a filter', () => {
  test.each([
    ['ID == "web-1"', true],
    ['ID == web-1', true],
    ['ID != `web-1`', false],
    ['ID == "web\\u002d1"', true],
    ['Priority == 50', true],
    ['Priority == "51"', false],
    ['Stop == false', true],
    ['dc1 in Datacenters', true],
    ['all in Datacenters', true],
    ['"dc2" not in Datacenters', true],
    ['Datacenters not contains dc1', false],
    ['ID contains "eb"', true],
    ['team in Meta', true],
    ['constructor in Meta', false],
    ['ID matches "^web-[0-9]+$"', true],
    ['ID not matches `\\d`', false],
    ['ParentID is empty', true],
    ['Meta is not empty', true],
    ['ParentID == "" and Periodic is not nil', false],
    ['Periodic is nil and Periodic.Spec != daily', true],
    ['Meta.team == ops', true],
    ['Meta["a/b.c"] == x', true],
    ['"/Meta/a~1b.c" == x', true],
    ['Meta.missing == x', false],
    ['Meta.missing != x and Meta.constructor is empty', true],
    ['Groups.0.Name == api and Groups[1].Meta["tier"] == 2', true],
    ['Groups.7.Name == api', false],
    ['Stop == true and ID == x or Priority == 50', true],
    ['Stop == true and (ID == x or Priority == 50)', false],
    ['not Stop == true and not not ID == web-1', true],
    ['any Groups as g { g.Count == 0 }', true],
    ['all Groups as g { g.Count == 0 }', false],
    ['any Groups as i, g { i == 1 and g.Meta.tier == 2 }', true],
    ['any Groups as g { any g.Tasks as t { t.Driver == raw_exec and g.Name == api } }', true],
    ['any Meta as key { key == team }', true],
    ['all Meta as _, value { value matches "^(ops|x)$" }', true],
    ['all Periodic as p { p == 1 }', true],
  ])('%s is %s', (source, expected) => {
    expect(holds(source)).toBe(expected);
  });

  test.each([
    ['ID ==', 'expected a value at character 6, but found the end'],
    ['ID = x', 'cannot read "= x" at character 4'],
    ['ID == x y', 'expected "and", "or" or the end'],
    ['(ID == x', 'expected ")"'],
    ['ID == "open', 'cannot read'],
    ['ID matches "\\d"', 'bad escape'],
    ['ID matches "("', 'is no regular expression'],
    ['"ID" == x', 'expected a field'],
    ['ID is full', '"empty" or "nil"'],
    ['Nope == x', 'there is no field "Nope"'],
    ['toString is nil', 'there is no field "toString"'],
    ['Groups.length == 2', 'there is no field "length"'],
    ['Priority == high', 'is a number'],
    ['Stop == maybe', 'is true or false'],
    ['Meta == x', 'no value can equal'],
    ['Priority matches "5"', 'is not text'],
    ['any ID as c { c == w }', 'neither a list nor a map'],
    [`${'('.repeat(40)}ID == x${')'.repeat(40)}`, 'nested more than 32'],
    [`ID == ${'x'.repeat(9000)}`, 'longer than 8192'],
  ])('bad filter %# is refused with its cause', (source, message) => {
    expect(() => holds(source)).toThrow(message);
  });

  test('gives up on nested quantifiers that would run for ever', () => {
    const source = `${'all L as x { '.repeat(20)}x == 1${' }'.repeat(20)}`;
    expect(() => holds(source, { L: [1, 1, 1, 1, 1, 1] })).toThrow('too much work');
  });

  test('answers or throws a FilterError, whatever the text', () => {
    const words = 'ID Meta Groups Stop .Name == != in not is nil empty any all as x ( ) { } [ ] , " ` 0 and or matches';
    const sources = fc.array(fc.constantFrom(...words.split(' ')), { maxLength: 8 }).map((parts) => parts.join(' '));
    fc.assert(
      fc.property(fc.oneof(sources, fc.string()), (source) => {
        try {
          return typeof holds(source) === 'boolean';
        } catch (error) {
          return error instanceof FilterError;
        }
      }),
      { numRuns: 3000 },
    );
  });
});
