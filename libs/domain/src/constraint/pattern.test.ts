import { expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { parseFilter } from '../filter/index.js';
import { parseJob } from '../jobspec/index.js';
import { Cluster, registerJob, service } from '../testing/index.js';
import { compilePattern, matchesPattern } from './pattern.js';
import { weighPattern } from './weight.js';

const regexp = (RTarget: string, LTarget = '${node.unique.name}') => ({ LTarget, Operand: 'regexp', RTarget });

test.each([
  ['a long group, repeated', `(?:${'a.'.repeat(500)}){1000}`],
  ['many repeats', '.{1000}'.repeat(146)],
  ['a repeat after flags', `(?:${'a.'.repeat(400)})(?s){1000}`],
  ['quoted parentheses', `(?:${'a.'.repeat(400)}\\Q(\\E[(]\\(){1000}`],
  ['wide ranges in any case', `(?i)${'[B-\u{1e940}]'.repeat(100)}`],
  ['the same in hexadecimal', `(?si:${'[B-\\x{1e940}]'.repeat(50)})`],
  ['repeated Unicode classes', '^\\pL{1000}\\p{Greek}{1000}$'],
])('refuses %s without compiling', (_name, source) => {
  const compile = jest.spyOn(RE2JS, 'compile');
  expect(compilePattern(source)).toMatch(/use smaller counts/);
  expect(compile).not.toHaveBeenCalled();
  compile.mockRestore();
});

test.each([
  '(?i)^[a-zа-я0-9-]{1,63}(\\.[a-z]{2,63}){0,4}$',
  '^\\pL{1,64}$',
  '[[:alpha:]{]{1000}',
  '(?i)[\\x{4e00}-\\x{9fff}]+',
])('accepts %s', (source) => expect(compilePattern(source)).toBeInstanceOf(RE2JS));

test('no pattern compiles to much more than its weight', () => {
  const pieces = 'a . ( ( ) ) (?: (?i) | * ? {9} {2,30} {7,} {0} {01} [ ] [^ [:alpha:] \\ \\Q \\E \\pL \\x{41} { }';
  const sources = fc.array(fc.constantFrom(...pieces.split(' ')), { maxLength: 14, size: 'max' });
  fc.assert(
    fc.property(sources, (parts) => {
      const pattern = compilePattern(parts.join(''));
      return typeof pattern === 'string' || pattern.programSize() <= 2 * weighPattern(parts.join(''));
    }),
    { numRuns: 1500, seed: 1 },
  );
});

test('a text is matched once', () => {
  const matcher = jest.spyOn(RE2JS.prototype, 'matcher');
  const texts = ['aaaa', 'aaab', 'aaaa', 'aaab'];
  expect(texts.map((text) => matchesPattern(text, '^(a+)+$'))).toEqual([true, false, true, false]);
  expect(matcher).toHaveBeenCalledTimes(2);
  matcher.mockRestore();
});

test("a job's patterns, and a filter's, are bounded together", () => {
  const sources = Array.from({ length: 30 }, (_, n) => `${n}.{1000}`);
  const job = { ID: 'web', TaskGroups: [{ Tasks: [{ Affinities: sources.map((source) => regexp(source)) }] }] };
  expect(parseJob(job, { region: 'global' })).toEqual({ ok: false, errors: [expect.stringContaining('together')] });
  const filter = sources.map((source) => `ID matches "${source}"`).join(' or ');
  expect(() => parseFilter(filter, new Set())).toThrow(/together/);
});

test('a job is refused if its patterns are too much work for the nodes that there are', () => {
  const c = new Cluster(...Array.from({ length: 200 }, (_, n) => `node-${n}`.padEnd(36, '-')));
  const heavy = '(?:.?){1000}(?:.?){1000}!';
  const constrained = (constraint: object) => service({ job: { Constraints: [constraint] } });
  expect(c.refusalOf(registerJob(constrained(regexp(heavy)))).message).toMatch(/too large to try on 200 nodes/);
  c.run(constrained(regexp(heavy, '${node.datacenter}')));
  c.run(constrained(regexp('^node-1[0-9]{1,2}-')));
  expect(c.live().length).toBeGreaterThan(0);
});
