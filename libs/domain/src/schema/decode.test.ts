import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { decode } from './decode.js';
import { DecodeError, document, family, record, upcaster } from './versioned.js';

const timers = family('timer', [
  record('TimerSet', 3, { afterMs: z.number(), repeats: z.boolean() }, [
    upcaster(1, z.looseObject({ minutes: z.number() }), ({ minutes, ...rest }) => ({ ...rest, seconds: minutes * 60 })),
    upcaster(2, z.looseObject({ seconds: z.number() }), ({ seconds, ...rest }) => ({
      ...rest,
      afterMs: seconds * 1000,
      repeats: false,
    })),
  ]),
]);
const TODAY = { type: 'TimerSet', afterMs: 120_000, repeats: false } as const;

test.each([
  { v: 1, minutes: 2 },
  { v: 2, seconds: 120 },
  { v: 3, afterMs: 120_000, repeats: false },
])("version $v is lifted, step by step, to today's", (stored) => {
  expect(decode(timers.schema, JSON.stringify({ type: 'TimerSet', ...stored }))).toEqual(TODAY);
});

test("a value is stored with today's version", () => {
  expect(timers.stamp(TODAY)).toEqual({ ...TODAY, v: 3 });
});

test('a document is lifted wherever it is embedded, and doing that twice changes nothing', () => {
  const upcasters = [upcaster(1, z.object({ Name: z.string() }), ({ Name }) => ({ name: Name }))];
  const list = z.array(
    document({ type: 'pet', version: 10, upcasters }, z.object({ v: z.literal(10), name: z.string() })),
  );
  const once = decode(list, '[{"v":1,"Name":"Rex"}]');
  expect(once).toEqual([{ v: 10, name: 'Rex' }]);
  expect(decode(list, JSON.stringify(once))).toEqual(once);
});

test.each([
  ['a later version', '{"type":"TimerSet","v":4}', 'has version 4, and this Drover knows up to 3'],
  ['no version', '{"type":"TimerSet","afterMs":1,"repeats":true}', 'has version undefined'],
  ['an unknown type', '{"type":"constructor","v":1}', 'no timer of type "constructor"'],
  ['a wrong field', '{"type":"TimerSet","v":3,"afterMs":"soon","repeats":true}', 'afterMs'],
  ['a wrong field in an old version', '{"type":"TimerSet","v":1}', 'minutes'],
  ['null', 'null', 'no timer of type'],
  ['a torn text', '{"type":', 'Not JSON'],
])('%s stops the reader, which says why', (_, text, reason) => {
  expect(() => decode(timers.schema, text)).toThrow(DecodeError);
  expect(() => decode(timers.schema, text)).toThrow(reason);
});
