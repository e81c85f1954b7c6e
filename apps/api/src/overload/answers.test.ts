import { expect, test } from '@jest/globals';
import { UnsentAnswers } from './answers.js';

test('counts a shared answer once, refuses only what may be refused, and lets a huge one out alone', () => {
  const answers = new UnsentAnswers(10);
  const bytes = Buffer.from('12345678');
  const shared = [answers.hold(bytes, true)!, answers.hold(bytes, true)!];
  expect(shared[1]!.bytes).toBe(shared[0]!.bytes);
  answers.hold('a write', false)!.release();
  shared[0]!.release();
  expect(answers.hold('abc', true)).toBeNull();
  shared[1]!.release();
  expect(answers.hold('x'.repeat(100), true)?.bytes).toHaveLength(100);
});
