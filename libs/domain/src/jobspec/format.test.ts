import { expect, test } from '@jest/globals';
import { formatErrors, formatWarnings } from './index.js';

test('errors and warnings are counted and listed', () => {
  expect(formatErrors(['a', 'b'])).toBe('2 error(s) occurred:\n* a\n* b');
  expect(formatWarnings(['a'])).toBe('1 warning:\n\n* a');
  expect(formatWarnings([])).toBe('');
});
