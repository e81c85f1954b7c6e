import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ByteWriter } from './bytes.js';
import { aligned } from './layout.js';
import { bold, red, render, widthOf, wrap } from './text.js';
import { duration } from './words.js';

const anyText = fc.string({
  unit: fc.oneof(
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    fc.constantFrom(' ', '\u001b', '\u009b', '\n', '\u202e', '漢'),
  ),
  maxLength: 60,
});

test('no text is drawn with a control in it, or wrapped wider than its room', () => {
  fc.assert(
    fc.property(anyText, anyText, fc.integer({ min: 2, max: 30 }), (plain, styled, width) => {
      const text = [plain, bold(red(styled))];
      expect(render(text)).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
      const lines = wrap(text, width);
      expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(width);
      expect(render(lines).replaceAll(' ', '')).toBe(render(text).replaceAll(' ', ''));
    }),
    { seed: 1 },
  );
});

test('columns line up by what a terminal shows', () => {
  const lines = aligned([
    ['漢字', 'a'],
    [red('e\u0301'), 'b'],
    ['\t', 'c'],
  ]);
  expect(lines.map((line) => render(line))).toEqual(['漢字  a', 'e\u0301     b', '\\t    c']);
});

test('bytes reach a terminal as the same plain text, wherever they are cut', async () => {
  const bytes = Buffer.from('é\u001b[1;31mred\u001b[0m\r\n\u001b[2J\tover\rwritten\u001b[');
  for (let cut = 0; cut <= bytes.length; cut++) {
    let shown = '';
    const writer = new ByteWriter({ isTTY: true, write: (text) => (shown += text) });
    await writer.write(bytes.subarray(0, cut));
    await writer.write(bytes.subarray(cut));
    writer.end();
    expect(shown).toBe('éred\n\\u001b[2J\tover\\rwritten\\u001b[');
  }
});

test.each([
  [0, '0s'],
  [250, '250ms'],
  [59_600, '1m'],
  [5_400_000, '1h30m'],
  [3_601_000, '1h'],
  [90_000_000, '1d1h'],
])('%d ms is %s', (ms, text) => {
  expect(duration(ms)).toBe(text);
});
