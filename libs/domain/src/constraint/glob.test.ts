import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { matchesAny } from './index.js';

test('any of the patterns may match, and only * is special', () => {
  expect(matchesAny(['us-*', 'eu-*'], 'eu-west')).toBe(true);
  expect(matchesAny(['dc.', 'dc?', 'dc'], 'dc1')).toBe(false);
});

test('a glob agrees with the regular expression that it stands for', () => {
  const textOf = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(textOf('a', 'b', '*'), textOf('a', 'b'), (pattern, name) => {
      expect(matchesAny([pattern], name)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
