// What the nomad CLI also reads is compared with it in test/e2e. Here are the errors, and what only Drover reads.
import { describe, expect, test } from '@jest/globals';
import { Budget, decodeFile, evaluate, HclError, parseHcl, parseJobFile, readBody, Source, toJson } from '../index.js';
import { inTask, parse, valueOf } from '../testing/parse.js';

test.each([
  'namespace "a" {\n  policy = "read"\n}',
  '{"namespace": {"a": {"policy": "read"}}}',
  '// Comment.\n{"namespace": [{"a": [{"policy": "read",}]}]}',
])('any file is read as blocks and attributes: %j', (text) => {
  const file = { subject: 'a policy', attributes: [], blocks: new Map([['namespace', 1]]) };
  const [block] = readBody(parseHcl(new Source('policy', text)), file).blocks;
  const { attributes } = readBody(block!.body, { subject: 'a rule', attributes: ['policy'], blocks: new Map() });
  expect([block!.labels, toJson(evaluate(attributes.get('policy')!.expression, { budget: new Budget() }))]).toEqual([
    ['a'],
    'read',
  ]);
});

describe('an error gives the file, the line, the column and the cause', () => {
  test.each([
    ['"abc', /^job.hcl:5:6: This string is not closed/],
    ["'abc'", /^job.hcl:5:6: .*straight double quotes/],
    ['"a\\d"', /^job.hcl:5:8: \\d is not an escape/],
    ['"${A:-b}"', /^job.hcl:5:10: .*write "\$\$\{"/],
    ['"${#a}"', /write "\$\$\{"/],
    ['"%{ if true }"', /^job.hcl:5:7: .*never closed with %\{ endif \}/],
    ['"%{ endfor }"', /^job.hcl:5:7: .*belongs to no/],
    ['<<EOT\na', /^job.hcl:5:6: This heredoc never ends/],
    ['1 2', /^job.hcl:5:8: Expected "," or "]"/],
    ['/* a', /^job.hcl:5:6: This comment is never closed/],
    ['uper("a")', /^job.hcl:5:6: .*Did you mean "upper"\?/],
    ['upper()', /upper\(\): it takes 1 argument, not 0/],
    ['{ name = 1 }.nmae', /^job.hcl:5:18: .*Did you mean "name"\?/],
    ['{}.constructor', /has no key "constructor"/],
    ['[1][1]', /no index 1 in a tuple of length 1/],
    ['1 / 0', /division by zero/],
    ['"a${null}"', /^job.hcl:5:10: .*not null/],
    ['true ? 1 : [1]', /must have one type/],
    ['{ for a in [1, 1] : a => a }', /Two items give the key "1"/],
  ])('%s', (expression, message) => {
    expect(() => valueOf(expression)).toThrow(message);
  });

  test.each([
    [inTask('drivr = "a"'), /^job.hcl:4:1: Unsupported argument "drivr" in the task block. Did you mean "driver"\?/],
    [inTask('resource {}'), /Unsupported block "resource".*Did you mean "resources"\?/],
    [inTask('resources = {}'), /It is a block/],
    [inTask('logs {}\nlogs {}'), /^job.hcl:5:1: Only one "logs".*job.hcl:4:1/],
    [inTask('user = "a"\nuser = "b"'), /^job.hcl:5:1: "user" is already set at job.hcl:4:1/],
    [inTask('kill_timeout = "1d"'), /^job.hcl:4:16: .*"1d" is not a duration/],
    [inTask('kill_timeout = "9999999h"'), /292 years/],
    [inTask('lifecycle {}'), /needs the argument "hook"/],
    [inTask('dynamic "servce" {}'), /Did you mean "service"\?/],
    ['job "a" {\n  group {}\n}', /^job.hcl:2:3: A group block takes one label/],
    ['job "a" {\n  group "b" {\n}', /^job.hcl:1:1: This job block is never closed/],
    ['job "a" {}\njob "b" {}', /^job.hcl:2:1: A file holds one job/],
    ['# Nothing.', /no job block/],
    ['{"Job": {\n  "TaskGroups": 1}}', /^job.hcl:2:17: TaskGroups must be an array/],
    ['{"ID": "a", "Priority": "1"}', /^job.hcl:1:25: Priority must be a number/],
    ['{"job": {\n  "a" 1}}', /^job.hcl:2:7: Expected ":"/],
    ['locals {\na = local.b\nb = local.a\n}\njob "a" {}', /in a circle: a -> b -> a/],
  ])('%j', (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  test('and can show the line', () => {
    const error = new HclError({ source: new Source('a.hcl', 'one\r\n\ttwo three\r\n'), offset: 10 }, 'No.');
    expect(error.withExcerpt).toBe('a.hcl:2:6: No.\n  2 |  two three\n    |      ^');
  });
});

test.each([
  ['"${1.1 * 3}x"', '3.3x'],
  ['floor(1 / 3 * 3)', 1],
  [`floor(1 / 24${'9'.repeat(37)}2 * 24${'9'.repeat(37)}2)`, 1],
  ['"${9007199254740993 + 2}x"', '9007199254740995x'],
  ['[length("abc"), length({ a = 1 }), reverse([1, 2]), lookup({ a = 1 }, "a")]', [3, 1, [2, 1], 1]],
  ['keys({ __proto__ = 1, constructor = 2 })', ['__proto__', 'constructor']],
  [`strlen("${'e\u0301👨‍👩‍👧'.repeat(100)}")`, 200],
])('%s', (expression, value) => {
  expect(valueOf(expression)).toEqual(value);
});

describe('however an editor saves a file', () => {
  const text = '# Café\njob "café" {\n  type = "€"\n}\n';
  const utf16 = (content: string) => Buffer.from(content, 'utf16le');

  test.each([
    ['UTF-8 with a mark', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16 LE', utf16(`\uFEFF${text}`)],
    ['UTF-16 BE', utf16(`\uFEFF${text}`).swap16()],
    ['UTF-16 LE without a mark', utf16(text)],
    ['UTF-16 BE without a mark', utf16(text).swap16()],
    ['CR', Buffer.from(text.replaceAll('\n', '\r'))],
    ['CRLF and Ctrl-Z', Buffer.from(`${text.replaceAll('\n', '\r\n')}\x1A`)],
    ['no last new line', Buffer.from(text.trimEnd())],
    ['no-break spaces', Buffer.from(text.replaceAll(' ', '\u00A0'))],
    ['decomposed accents', Buffer.from(text.normalize('NFD'))],
  ])('it reads the same: %s', (_, bytes) => {
    const { source, warning } = decodeFile('job.hcl', bytes);
    expect([parseJobFile(source).job, warning]).toEqual([parse(text), undefined]);
  });

  test('Windows-1252 is a guess, and says so', () => {
    const { source, warning } = decodeFile('job.hcl', Buffer.from(text.replace('€', '\x80'), 'latin1'));
    expect([parseJobFile(source).job, warning]).toEqual([parse(text), expect.stringContaining('Windows-1252')]);
  });
});
