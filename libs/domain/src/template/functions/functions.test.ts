import { describe, expect, test } from '@jest/globals';
import { chooseCopies, parseEnvFile, type Finding } from '../index.js';
import { render, rendering } from '../testing/render.js';

test.each([
  ['{{env "NAME"}}|{{env "NONE"}}|{{envOrDefault "NONE" "x"}}', 'web||x'],
  ['{{divide 2 7}} {{subtract 2 7}} {{modulo 2 7}} {{add 1 1.5}} {{"08" | parseInt | multiply 2}}', '3 5 1 2.5 16'],
  ['{{"a\\n\\nb" | indent 2}}|{{"a\\n" | sprig_nindent 1}}', '  a\n\n  b|\n a\n '],
  ['{{" a,b " | split "," | join "+"}} {{"" | split ","}} {{"hello wORLD" | toTitle}}', 'a+b [] Hello WORLD'],
  ['{{"a.b" | replaceAll "." "$&"}} {{"ab" | trimPrefix "a" | toUpper}} {{sprig_trimAll "-" "--a-"}}', 'a$&b B a'],
  ['{{range loop 2 4}}{{.}}{{end}} {{loop "2"}} {{sprig_untilStep 0 5 2}}', '23 [0 1] [0 2 4]'],
  ['{{regexMatch "^a+$" "aa"}} {{"a=b" | regexReplaceAll `(\\w)=(?P<v>\\w)` "${v}$1$$"}}', 'true ba$'],
  ['{{regexReplaceAll "a*" "-" "baac"}} {{sprig_regexSplit "z+" "pizza" -1}}', '-b-c- [pi a]'],
  ['{{`{"b":[1.5,null],"__proto__":"<"}` | parseJSON | toJSON}}', '{"__proto__":"\\u003c","b":[1.5,null]}'],
  ['{{`{"a":[1],"b":{}}` | parseJSON | toJSONPretty}}', '{\n  "a": [\n    1\n  ],\n  "b": {}\n}'],
  ['{{`{"b":[1.5,{"x":["y","1"]}],"a":1}` | parseJSON | toYAML}}', 'a: 1\nb:\n- 1.5\n- x:\n  - "y"\n  - "1"'],
  ['{{(parseYAML "a: [1, b]").a}} {{"é?" | base64Encode}} {{"w6k_" | base64URLDecode}}', '[1 b] w6k/ é?'],
  ['{{timestamp}} {{timestamp "Mon Jan _2 3:04PM 06.000"}}', '2031-03-04T15:06:07Z Tue Mar  4 3:06PM 31.120'],
  ['{{scratch.Set "a" 1}}{{scratch.SetX "a" 2}}{{scratch.Get "a"}} {{scratch.Key "b"}}', '1 false'],
  ['{{scratch.MapSet "m" "b" 2}}{{scratch.MapSet "m" "a" 1}}{{scratch.MapValues "m"}}', '[1 2]'],
  ['{{$l := split "," "a,b"}}{{$l | contains "a"}} {{in $l "c"}} {{"abc" | contains "b"}}', 'true false true'],
  ['{{env "NONE" | sprig_default "d" | sprig_quote}} {{sprig_ternary 1 2 false}} {{sprig_add "1" 2 3}}', '"d" 2 6'],
  [
    '{{mergeMap (sprig_dict "a" 1) (sprig_dict "a" 2 "b" 3)}} {{sprig_list 1 1 "1" | sprig_uniq}}',
    'map[a:1 b:3] [1 1]',
  ],
])('%s', (text, output) => {
  expect(render(text)).toBe(output);
});

describe('variables', () => {
  const heading = { namespace: 'default', path: 'a', createIndex: 1, modifyIndex: 2, createTimeMs: 0, modifyTimeMs: 0 };
  const items = Object.entries({ s: 'hunter2', b: '2' });
  const known: Record<string, Finding> = {
    'variable a': { kind: 'variable', heading, items },
    'variable none': { kind: 'absent' },
    'variables ': { kind: 'variables', headings: [heading] },
    'variables x': { kind: 'variables', headings: [] },
    'key k': { kind: 'text', text: 'a' },
    'key none': { kind: 'absent' },
    'keys app': { kind: 'keys', pairs: Object.entries({ 'db/host': 'h', port: '80' }) },
  };

  test.each([
    ['{{.}} {{.Keys}} {{.Values}} {{.Tuples}}', 'map[b:2 s:hunter2] [b s] [2 hunter2] [{b 2} {s hunter2}]'],
    ['{{.b}} {{.b.Value}} {{.b.Key}} {{toJSON .b}} {{printf "%q" .b}} [{{.nope}}]', '2 2 b "2" "2" []'],
    ['{{.Metadata.ModifyIndex}} {{.Parent.Items.b}} {{toJSON .}}', '2 2 {"b":"2","s":"hunter2"}'],
    ['{{range $k, $v := .}}{{$k}}={{$v | toUpper}} {{end}}{{eq .b "2"}}', 'b=2 s=HUNTER2 true'],
    ['{{nomadVarList}} {{nomadVarExists "none"}} {{nomadVarExists "a@default"}}', '[a] false true'],
    ['{{key "/k"}} {{keyOrDefault "none" "d"}} {{keyExists "none"}}', 'a d false'],
    ['{{range ls "app/"}}{{.Key}}={{.Value}}{{end}} {{tree "app" | explode}}', 'port=80 map[db:map[host:h] port:80]'],
  ])('%s', (text, output) => {
    expect(render(`{{with nomadVar "a"}}${text}{{end}}`, known)).toBe(output);
  });

  test('one pass asks for all that it can, and the next for what that reveals', () => {
    const text = '{{(nomadVar (key "k")).b | parseInt}} {{nomadServices}}';
    expect(rendering('{{key "a"}}{{key "b"}}').needs.map(({ name }) => name)).toEqual(['a', 'b']);
    expect(rendering(text, known)).toMatchObject({ status: 'asking', needs: { 1: { kind: 'variable', name: 'a' } } });
  });

  test('what is absent is missing, and no error', () => {
    expect(rendering('{{nomadVarListSafe "x"}}{{(nomadVar "none").x | toUpper}}', known)).toMatchObject({
      status: 'missing',
      missing: ['nomad.var.list(x)', 'nomad.var.block(none@default)'],
    });
  });

  test('error_on_missing_key, and another namespace, fail', () => {
    expect(render('{{(nomadVar "a").x}}', known, { failsOnMissingKey: true })).toContain('no entry for key "x"');
    expect(render('{{nomadVar "a@prod"}}')).toContain('only in its own namespace');
  });

  test.each(['parseInt .s', 'parseJSON .s', 'index . 1', 'regexMatch (print "(" .s) ""', 'range .s}}{{end'])(
    'the error of %s does not show the value',
    (action) => {
      expect(render(`{{with nomadVar "a"}}{{${action}}}{{end}}`, known)).toMatch(/^!line 1: (?!.*hunter2)/);
    },
  );
});

describe('services', () => {
  const place = {
    name: 'web',
    jobId: 'j',
    allocId: 'a',
    nodeId: 'n',
    nodeName: 'one',
    nodeAddress: '',
    datacenter: '',
  };
  const copy = (port: number, passing: boolean, ...tags: string[]) => {
    return { ...place, id: `c${port}`, address: '10.0.0.1', port, passing, tags };
  };
  const copies = [copy(1, true, 'b', 'a'), copy(2, false, 'a'), copy(3, true, 'v1.2')];
  const ports = (call: string, all = copies) =>
    render(`{{range ${call}}}{{.Port}}{{end}}`, { 'service web': { kind: 'service', copies: all } });

  test('leave out failing copies, unless all fail or they are asked for', () => {
    expect([ports('nomadService "web"'), ports('service "web@dc1"')]).toEqual(['13', '13']);
    expect(ports('service "web"', [copy(2, false)])).toBe('2');
    expect([ports('service "web|any"'), ports('service "web" "critical"')]).toEqual(['123', '2']);
  });

  test('go by tag', () => {
    expect([ports('nomadService "a.web"'), ports('service "v1.2.web"')]).toEqual(['1', '3']);
    expect(ports('index (service "web" | byTag) "b"')).toBe('1');
  });

  test('a key keeps its choice when other copies go, and keys spread', () => {
    expect(ports('nomadService 1 "key" "web"')).toMatch(/^[13]$/);
    const many = Array.from({ length: 8 }, (_, at) => copy(at, true));
    const chosen = chooseCopies(many, 2, 'key');
    expect(
      chooseCopies(
        many.filter((each) => each.port % 2 || chosen.includes(each)),
        2,
        'key',
      ),
    ).toEqual(chosen);
    expect(new Set(Array.from({ length: 200 }, (_, at) => chooseCopies(many, 1, `k${at}`)[0])).size).toBe(8);
  });
});

describe('an environment file', () => {
  test('has comments, quotes and escapes', () => {
    const text = `# c\r\n\n  A = b c  # d\r\nexport B="x\\n\\"\\u003c#"\nC='a\\n' "b"\nD=\nE=a=b\nF="1\n2"`;
    const expected = { A: 'b c', B: 'x\n"<#', C: 'a\\n b', D: '', E: 'a=b', F: '1\n2' };
    expect(parseEnvFile(text)).toEqual(new Map(Object.entries(expected)));
  });

  test('is refused by line, without its text', () => {
    expect(parseEnvFile('A=1\nhunter2')).toBe('line 2 of the output is not NAME=value');
    expect(parseEnvFile('A=hun"ter2')).toMatch(/^line 1 of the output has an unmatched quote/);
  });
});
