import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decodeFile, HclError, parseJobFile, standardFunctions } from './index.js';
import { everyField } from './testing/every-field.js';
import { inTask, parse, valueOf } from './testing/parse.js';

/** DROVER_FUZZ_SEED and DROVER_FUZZ_RUNS explore further. */
const settings = {
  seed: Number(process.env.DROVER_FUZZ_SEED ?? 7),
  numRuns: Number(process.env.DROVER_FUZZ_RUNS ?? 500),
};

/** Whatever the input, there is a result, or an error with a place in the file. */
function survives(run: () => unknown): void {
  try {
    run();
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
    expect(error.withExcerpt).toMatch(/^job\.hcl:[1-9]\d*:[1-9]\d*: \S/);
  }
}

const token = fc.constantFrom(
  ...String.raw`{ } [ ] ( ) " "a" ${'${'} %{ ~} $$ \ \u12 <<E <<-E E = , . ... * ? : => - ! && < 1 1e9 a for in if else endif endfor null # /* dynamic`.split(
    ' ',
  ),
  '\n',
  '\r\n',
  ' ',
);
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(8), token), { minLength: 1, maxLength: 3 });

function edited(text: string, changes: [number, number, string][]): string {
  return changes.reduce(
    (now, [place, cut, put]) => now.slice(0, place % now.length) + put + now.slice((place % now.length) + cut),
    text,
  );
}

const quoted = (text: string): string =>
  `"${Array.from(text, (one) => (/["\\\p{Cc}$%]/u.test(one) ? `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}` : one)).join('')}"`;

const atom = fc.oneof(
  fc.constantFrom(
    'null',
    'true',
    '0',
    '1',
    '2',
    '-1',
    '0.5',
    '1e300',
    '[]',
    '{}',
    'attr.a',
    'string',
    '["a", "b"]',
    '{ a = 1 }',
  ),
  fc
    .constantFrom(
      '',
      'a',
      '1',
      '%s %5.2f %[9]d',
      '10.0.0.0/8',
      '::/0',
      '2020-01-31T00:00:00Z',
      '1h',
      'a: [',
      '(a',
      'dns',
    )
    .map(quoted),
  fc.string({ unit: 'binary', maxLength: 5 }).map(quoted),
);
const { expression } = fc.letrec<{ expression: string }>((tie) => {
  const inner = tie('expression');
  const operator = fc.constantFrom('+', '-', '*', '/', '%', '==', '<', '&&');
  const name = fc.constantFrom(...standardFunctions().keys());
  return {
    expression: fc.oneof(
      { maxDepth: 3 },
      atom,
      fc.tuple(name, fc.array(inner, { maxLength: 3 })).map(([callee, args]) => `${callee}(${args.join(', ')})`),
      fc.tuple(inner, operator, inner).map((parts) => `(${parts.join(' ')})`),
      fc.tuple(inner, inner, inner).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      fc
        .tuple(inner, inner)
        .chain(([a, b]) =>
          fc.constantFrom(
            `[${a}, ${b}]`,
            `{ (${a}) = ${b} }`,
            `${a}[${b}]`,
            `${a}[*]`,
            `[for k, v in ${a} : [k, v, ${b}]]`,
            `"%{ for v in ${a} }\${${b}}%{ endfor }"`,
          ),
        ),
    ),
  };
});

test('any bytes', () => {
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => survives(() => parseJobFile(decodeFile('job.hcl', bytes).source))),
    settings,
  );
});

test('any run of tokens', () => {
  const run = fc.array(token, { maxLength: 20 }).map((tokens) => tokens.join(''));
  fc.assert(
    fc.property(run, (text) =>
      [text, inTask(text), inTask(`user = ${text}`)].forEach((file) => survives(() => parse(file))),
    ),
    settings,
  );
});

test('any expression', () => {
  fc.assert(
    fc.property(expression, (text) => survives(() => valueOf(text))),
    settings,
  );
});

test('any function, with any arguments', () => {
  const names = [...standardFunctions().keys()];
  const property = fc.property(fc.array(atom, { minLength: 1, maxLength: 3 }), (args) => {
    // bcrypt is slow by design.
    for (const name of names) if (name !== 'bcrypt') survives(() => valueOf(`${name}(${args.join(', ')})`));
  });
  fc.assert(property, { ...settings, numRuns: settings.numRuns / 10 });
});

test('any slip in a job file, in HCL or JSON', () => {
  const files = [everyField(true), JSON.stringify(parse(everyField(false)))];
  const property = fc.property(fc.constantFrom(...files), edits, (file, changes) =>
    survives(() => parse(edited(file, changes), { canonicalize: true })),
  );
  fc.assert(property, { ...settings, numRuns: settings.numRuns / 5 });
});

test('any value reads back from its HCL, its JSON and its YAML', () => {
  const text = fc.string({ unit: fc.constantFrom(...Array.from('ab "\\\n\t$%{}#:-é😀')), size: 'medium' });
  const { value } = fc.letrec<{ value: unknown }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const written = (one: unknown): string => {
    if (Array.isArray(one)) return `[${one.map(written).join(', ')}]`;
    if (typeof one !== 'object' || one === null) return typeof one === 'string' ? quoted(one) : JSON.stringify(one);
    return `{ ${Object.entries(one)
      .map(([key, item]) => `${quoted(key)} = ${written(item)}`)
      .join('\n')} }`;
  };
  const property = fc.property(value, (one) => {
    const hcl = written(one);
    expect(valueOf(`[${hcl}, jsondecode(jsonencode(${hcl})), yamldecode(yamlencode(${hcl}))]`)).toEqual([
      one,
      one,
      one,
    ]);
  });
  fc.assert(property, settings);
});

test('arithmetic on whole numbers is exact', () => {
  const whole = fc.bigInt({ min: 1n, max: 10n ** 40n });
  const property = fc.property(whole, whole, (a, b) => {
    expect(valueOf(`"\${${a} * ${b} - ${a} % ${b}} \${${a} / ${b} * ${b}}"`)).toBe(`${a * b - (a % b)} ${a}`);
  });
  fc.assert(property, settings);
});
