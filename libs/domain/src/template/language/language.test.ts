import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { templateProblems } from '../index.js';
import { render } from '../testing/render.js';

// Each output is what Go's own text/template gave.
test.each([
  ['a  {{- 1 -}}  b {{-3}} {{3 -}} c{{/* note */}}d {{- /* note */ -}} e', 'a1b -3 3cde'],
  [
    '{{"a\\tb\\x41\\u00e9\\303\\251"}} {{`r\\n}}`}} {{\'a\'}} {{0x1F}} {{010}} {{0b11}} {{1_000}} {{1e3}} {{1.50}} {{true}}',
    'a\tbAéé r\\n}} 97 31 8 3 1000 1000 1.5 true',
  ],
  [
    '{{1e21}} {{1e20}} {{123456.0}} {{1234567.0}} {{0.0001}} {{0.00001}} {{-.5}} {{9223372036854775807}}',
    '1e+21 1e+20 123456 1.234567e+06 0.0001 1e-05 -0.5 9223372036854775807',
  ],
  ['{{if 0}}a{{else if ""}}b{{else if 0.5}}c{{else}}d{{end}}', 'c'],
  ['{{with ""}}a{{else with 7}}{{.}}{{end}}{{with $x := "v"}}{{$x}}{{.}}{{end}}', '7vv'],
  [
    '{{range 3}}{{.}}{{end}} {{range 0}}a{{else}}none{{end}} {{range $i := 5}}{{if eq $i 1}}{{continue}}{{end}}{{if eq $i 3}}{{break}}{{end}}{{$i}}{{end}}',
    '012 none 02',
  ],
  ['{{range $k, $v := parseJSON `{"b":1,"a":[2,"x"],"B":null}`}}{{$k}}={{$v}};{{end}}', 'B=<no value>;a=[2 x];b=1;'],
  ['{{range $i, $v := parseJSON `["a","b"]`}}{{$i}}{{$v}}{{end}}', '0a1b'],
  ['{{$x := 1}}{{range 2}}{{$x = 5}}{{$x := 9}}{{$x}}{{end}}{{$x}}', '995'],
  ['{{$i := 0}}{{range $i = 3}}{{end}}{{$i}}', '2'],
  [
    '{{define "t"}}<{{.}}{{$}}>{{end}}{{template "t" 1}}{{template "t"}}{{block "b" "x"}}{{.}}{{end}}{{template "b" 2}}',
    '<11><<no value><no value>>x2',
  ],
  ['{{define "down"}}{{if .}}{{.}}{{template "down" (slice . 1)}}{{end}}{{end}}{{template "down" "abc"}}', 'abcbcc'],
  ['{{"a" | printf "%s-%s" "b" | len}} {{(parseJSON `{"a":{"b":3}}`).a.b}} {{len "é"}} {{index "a" 0}}', '3 3 2 97'],
  [
    '{{.}} {{.a.b}} {{(parseJSON `{}`).x}} {{(parseJSON `{"x":null}`).x}} {{index (parseJSON `{}`) "x"}} {{print .}}',
    '<no value> <no value> <no value> <no value> <no value> <nil>',
  ],
  ['{{or 0 "" "c"}} {{and 1 0 2}} {{and 0 (index "" 9)}} {{0 | or ""}} {{not ""}}', 'c 0 0 0 true'],
  [
    '{{eq 1 2 1}} {{ne "a" "b"}} {{lt "B" "a"}} {{ge 1.5 1.5}} {{eq . nil}} {{eq (parseJSON `{}`).x "a"}}',
    'true true true true true false',
  ],
  ['{{print 1 2 "a" 3 "b" "c" nil}}|{{println 1 "a"}}', '1 2a3bc<nil>|1 a\n'],
  [
    '{{printf "%5d|%-5d|%05d|%+d|%x|%#X|%o|%b|%c|%q|%U|%.3d" 1 2 -3 4 255 255 8 5 65 65 65 7}}',
    "    1|2    |-0003|+4|ff|0XFF|10|101|A|'A'|U+0041|007",
  ],
  [
    '{{printf "%f|%.2f|%8.3f|%.0f|%.0f|%e|%g|%.3g|%v|%08.2f" 1.5 2.675 3.14159 2.5 3.5 1234.5 1e7 1234.5 2.0 -1.5}}',
    '1.500000|2.67|   3.142|2|4|1.234500e+03|1e+07|1.23e+03|2|-0001.50',
  ],
  [
    '{{printf "%5s|%-5s|%.2s|%q|%x|%t|%T|%T|%%|%*d" "é" "b" "héllo" "a\\"\\n\\x01é" "hi" true 1 "s" 3 1}}',
    '    é|b    |hé|"a\\"\\n\\x01é"|6869|true|int|string|%|  1',
  ],
  [
    '{{printf "%d|%s|%s" "a" 1}} {{printf "%d" 1 2}} {{printf "%[2]s%[1]s" "a" "b"}} {{printf "%s" nil}} {{printf "%d" 1.0}}',
    '%!d(string=a)|%!s(int=1)|%!s(MISSING) 1%!(EXTRA int=2) ba %!s(<nil>) %!d(float64=1)',
  ],
  [
    '{{printf "%q %v" (parseJSON `["a","b"]`) (parseJSON `{"b":[1,null],"a":true}`)}}',
    '["a" "b"] map[a:true b:[1 <nil>]]',
  ],
  [
    '{{html "<a href=\'x\'>&\\""}} {{js "a\'b\\"<=\\n"}} {{urlquery "a b&é/~"}}',
    '&lt;a href=&#39;x&#39;&gt;&amp;&#34; a\\\'b\\"\\u003C\\u003D\\u000A a+b%26%C3%A9%2F~',
  ],
  ['{{slice "abcd" 1 3}} {{slice (parseJSON `[1,2,3]`) 1}} {{index (parseJSON `{"a":[5,6]}`) "a" 1}}', 'bc [2 3] 6'],
  ['{{range 2}}{{range 0}}{{else}}x{{break}}{{end}}y{{end}}', 'xyxy'],
  ['{{range 2}}{{range 0}}{{else}}x{{continue}}{{end}}y{{end}}', 'xx'],
  ['{{ 1 | }}', '1'],
  ['{{$x:=1}}{{$x}}', '1'],
  ['{{with $x := 0}}{{else}}{{$x}}{{end}}', '0'],
])('%s', (text, output) => {
  expect(render(text)).toBe(output);
});

test.each([
  ['a\n{{if 1}}\n\n', 'line 2: this if has no end'],
  ['\n\n{{end}}', 'line 3: unexpected "end"'],
  ['{{if 1}}{{$y := 1}}{{end}}{{$y}}', 'line 1: undefined variable $y'],
  ['{{break}}', 'line 1: break outside a range'],
  ['{{1 | 2}}', 'line 1: only a function or a method takes arguments'],
  ['{{"a}}', 'line 1: unterminated string'],
  ['\n{{ env\n"a"', 'line 2: unclosed action: no }}'],
  ['{{`\n`}}\n{{len 1}}', 'line 3: len: expected a list, a map or a string, not int'],
  ['{{eq 1 "a"}}', 'line 1: eq: cannot compare int with string'],
  ['{{toUpper}}', 'line 1: toUpper: wrong number of arguments: want 1, got 0'],
  ['{{template "no"}}', 'line 1: no template is defined as "no"'],
  ['{{"a".constructor}}', 'line 1: string has no field constructor'],
])('%j fails with its line and cause', (text, problem) => {
  expect(render(text)).toBe(`!${problem}`);
});

test('other delimiters leave braces alone', () => {
  expect(templateProblems('{{ theirs }} [[- env "A" -]] [[/* c */]]', { left: '[[', right: ']]' })).toEqual([]);
});

test('what Drover lacks is named, each at its first line', () => {
  const text =
    '{{ secret "a" }}\n{{ if false }}{{ connect "b" }}{{ secret "c" }}{{ end }}\n{{ upper }} {{ constructor }}';
  expect(templateProblems(text, { left: '', right: '' })).toEqual([
    expect.stringMatching(/^line 1: Drover does not support the function "secret": .*nomadVar/),
    expect.stringMatching(/^line 2: Drover does not support the function "connect"/),
    'line 3: function "upper" is not defined; did you mean sprig_upper?',
    expect.stringMatching(/^line 3: function "constructor" is not defined; .*left_delimiter/),
  ]);
});

describe('limits', () => {
  test.each([
    ['{{loop 99999999999}}', 'steps'],
    ['{{$s := sprig_repeat 1000000 "a"}}{{range 99999}}{{$x := toUpper $s}}{{end}}', 'steps'],
    ['{{define "a"}}{{template "a"}}{{end}}{{template "a"}}', 'too deeply'],
    ['{{$s := "ab"}}{{range 99}}{{$s = print $s $s}}{{end}}', 'longer than'],
    [`{{range 9999}}${'x'.repeat(1000)}{{end}}`, 'the output is longer than'],
    ['{{printf "%999999999d" 1}}', 'longer than'],
    ['{{$s := sprig_repeat 9999 "a"}}{{replaceAll "a" $s $s}}', 'longer than'],
    ['{{$d := sprig_dict}}{{sprig_set $d "self" $d}}', 'nested more than'],
    [`{{${'('.repeat(5000)}}}`, 'nested more than'],
    ['{{if 1}}'.repeat(5000), 'nested more than'],
  ])('case %#', (text, problem) => {
    expect(render(text)).toContain(problem);
  });

  test('processor time ends what steps do not measure', () => {
    let ms = 0;
    const processorMs = () => (ms += 100);
    expect(render('{{regexReplaceAll "a*b|a" "" (sprig_repeat 99 "a")}}', {}, { processorMs })).toContain(
      'processor time',
    );
  });
});

test('any text renders, or fails with a line', () => {
  const words = `if with range else end define template block break $ $x := = , . .a ( ) | 1 -2 1.5 "a" "%d" nil and eq index
    slice printf add split toJSON toYAML parseJSON sprig_list sprig_dict nomadVar service scratch.Get timestamp - /* */ ' "`;
  const action = fc
    .array(fc.constantFrom(...words.split(/\s+/)), { maxLength: 5 })
    .map((all) => `{{${all.join(' ')}}}`);
  fc.assert(
    fc.property(fc.array(action, { maxLength: 3 }), (actions) => {
      expect(render(actions.join('x'))).toMatch(/^(?!!)|^!line \d+: |^!asking$/);
    }),
    { seed: 7, numRuns: 2000 },
  );
});
