import { expect, jest, test } from '@jest/globals';
import { z } from 'zod';

jest.unstable_mockModule('./level.js', () => ({ FIRST_LEVEL: 1, FORMAT_LEVEL: 2 }));
const { decode, document, family, LevelTooLow, notingOldVersions, record, since, upcaster } =
  await import('./index.js');
const { given } = await import('../import/given.js');

const petV1 = z.object({ name: z.string() });
const addTricks = upcaster(1, petV1, (old) => ({ ...old, tricks: [] }), { level: 2, lower: ({ name }) => ({ name }) });
const pet = document(
  { type: 'pet', version: 2, upcasters: [addTricks] },
  z.object({ v: z.literal(2), name: z.string(), tricks: z.array(z.string()) }),
);
const events = family('pet event', [
  record('Adopted', 1, { homes: z.array(z.object({ pet: pet.nullable() })) }),
  record('Found', 1, { pet: given(pet) }),
  record('Fed', 2, { grams: z.number() }, [upcaster(1, z.object({}), () => ({ type: 'Fed', grams: 0 }), { level: 2 })]),
  since(2, record('Walked', 1, {})),
]);
const diary = family('diary', [record('Day', 1, { events: z.array(events.schema) })]);
const adopted = (...tricks: string[]) => ({
  type: 'Adopted' as const,
  homes: [{ pet: { v: 2 as const, name: 'Rex', tricks } }, { pet: null }],
});

test('until the level is raised, the older version is written, however deep it lies', () => {
  const day = { type: 'Day' as const, events: [adopted()] };
  const text = JSON.stringify(diary.stamp(day, 1));
  expect(JSON.parse(text).events).toEqual([
    { type: 'Adopted', v: 1, homes: [{ pet: { v: 1, name: 'Rex' } }, { pet: null }] },
  ]);
  const met: unknown[] = [];
  expect(
    notingOldVersions(
      (old) => met.push(old),
      () => decode(diary.schema, text),
    ),
  ).toEqual(day);
  expect(met).toEqual([{ type: 'pet', version: 1 }]);
});

test('from then on, the newer one is', () => {
  expect(events.stamp(adopted('sit'), 2)).toEqual({ ...adopted('sit'), v: 1 });
});

test('a document that is kept as given is lowered only if it is too new', () => {
  for (const stored of [
    { v: 1, name: 'Rex' },
    { v: 2, name: 'Rex', tricks: [] },
  ]) {
    const found = decode(events.schema, JSON.stringify({ type: 'Found', v: 1, pet: stored }));
    expect(events.stamp(found, 1)).toEqual({ type: 'Found', v: 1, pet: { v: 1, name: 'Rex' } });
  }
});

test.each([
  ['the older version would lose something', adopted('sit'), 'This pet uses what version 2 added'],
  ['a step has no way back', { type: 'Fed' as const, grams: 0 }, 'pet-event/Fed'],
  ['a kind is newer than the level', { type: 'Walked' as const }, 'pet-event/Walked needs format level 2'],
])('a write is refused by name when %s', (_, event, message) => {
  expect(() => events.stamp(event, 1)).toThrow(LevelTooLow);
  expect(() => events.stamp(event, 1)).toThrow(message);
});
