import { expect, test } from '@jest/globals';
import { afterFinding, callsForRestart, UNCHECKED } from './check-status.js';

const restart = { task: '', limit: 3, graceMs: 5000, ignoreWarnings: false };
const RULES = { successesToPass: 0, failuresToFail: 0, intervalMs: 1000, restart };
const FINDINGS = { s: 'success', w: 'warning', f: 'failure' };

/** One finding a second, each given by its first letter. */
function story(letters, rules = {}) {
  let progress = UNCHECKED;
  const all = { ...RULES, ...rules };
  const steps = [...letters].map((letter, second) => {
    progress = afterFinding(all, progress, FINDINGS[letter], second * 1000);
    return callsForRestart(all, progress, { startedAtMs: 0, nowMs: second * 1000 }) ? '!' : progress.status[0];
  });
  return steps.join('');
}

test('a status changes only after enough results in a row', () => {
  expect(story('sfssffsfffs', { successesToPass: 2, failuresToFail: 3, restart: null })).toBe('pppssssssff');
});

test('a restart is due after the grace and the limit, and a success starts the count again', () => {
  expect(story('ffffffff')).toBe('fffffff!');
  expect(story('sssssffsfff')).toBe('sssssffsff!');
});

test('a warning counts unless it is ignored', () => {
  expect(story('ssssswww')).toBe('sssssww!');
  expect(story('ssssswww', { restart: { ...restart, ignoreWarnings: true } })).toBe('ssssswww');
});
