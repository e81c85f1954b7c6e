import { expect, test } from '@jest/globals';
import { inTask, parse, valueOf } from '../testing/parse.js';

const chain = (length: number, link: (previous: string) => string, first: string) =>
  `locals {\nv0 = ${first}\n${Array.from({ length }, (_, n) => `v${n + 1} = ${link(`local.v${n}`)}`).join('\n')}\n}`;
const THOUSAND = 'locals { r = range(1000) }';

test.each([
  ['brackets', '['.repeat(100_000), '', /nested more than the limit of 64/],
  ['signs', '-'.repeat(100_000), '', /nested more than the limit of 64/],
  ['strings', '"${'.repeat(100_000), '', /nested more than the limit of 64/],
  ['directives', `"${'%{ if true }'.repeat(1000)}"`, '', /nested more than the limit of 64/],
  ['operators', `${'1 + '.repeat(10_000)}1`, '', /limit of 400 levels/],
  ['a long file', `"${'a'.repeat(3_000_000)}"`, '', /limit of 2 MiB/],
  ['a dense file', '1,'.repeat(300_000), '', /limit of 200000 expressions/],
  ['a number', '1e400', '', /too large/],
  ['a doubling string', '1', chain(40, (v) => `"\${${v}}\${${v}}"`, '"ab"'), /limit of 4 MiB/],
  ['a doubling list', '1', chain(40, (v) => `[${v}, ${v}]`, '1'), /limit of 4 MiB/],
  ['a deepening list', '1', chain(100, (v) => `[${v}]`, '1'), /nested more than the limit of 64/],
  ['loops', '[for a in local.r : length([for b in local.r : length([for c in local.r : 1])])]', THOUSAND, /steps/],
  ['loops under try', 'try([for a in local.r : [for b in local.r : can([][0])]], 1)', THOUSAND, /steps/],
  ['a product', 'setproduct(local.r, local.r, local.r)', THOUSAND, /steps/],
  ['padding', 'format("%999999999s", "a")', '', /limit of 4 MiB/],
  ['indentation', 'indent(999999999, "a\\nb")', '', /limit of 4 MiB/],
  ['a replacement', 'replace(format("%9999s", ""), " ", format("%9999s", ""))', '', /limit of 4 MiB/],
  ['a pattern', 'regex_replace(format("%99999s", ""), "( *b| )", "")', '', /steps/],
  ['a hash', 'bcrypt("a", 31)', '', /steps/],
  ['a circle in YAML', 'yamldecode("&a [*a]")', '', /nested more than the limit of 64/],
])('%s cannot go past the limits', (_, expression, before, message) => {
  expect(() => valueOf(expression, before)).toThrow(message);
});

test('nor can dynamic blocks, or what a job hands down to its tasks', () => {
  const dynamic = (type: string, content = '') =>
    `dynamic "${type}" {\nfor_each = local.r\ncontent {\n${content}\n}\n}`;
  expect(() => parse(inTask(dynamic('service', dynamic('check'))) + THOUSAND)).toThrow(/steps/);
  const handedDown = `job "a" {\nvault { role = format("%999999s", "") }\n${'task "t" {}\n'.repeat(10)}}`;
  expect(() => parse(handedDown)).toThrow(/expands to more than the limit of 4 MiB/);
});

test('a large but ordinary job is within them', () => {
  const task = 'task "t" {\nenv { A = "${lower("A")}-${group.key}" }\nservice {\ncheck {}\n}\n}';
  const text = `job "a" {\ndynamic "group" {\nfor_each = range(256)\nlabels = ["g\${group.key}"]\ncontent {\n${task}\n}\n}\n}`;
  expect(parse(text, { canonicalize: true }).TaskGroups).toHaveLength(256);
});
