import { expect, test } from '@jest/globals';
import { Cluster, SECOND } from '../testing/index.js';
import { Liveness, RECONNECT_PERIOD_MS } from './liveness.js';

const TIMEOUT_MS = 10 * SECOND;
const { state } = new Cluster('a', 'b');

/** An API speaks once a second, from the one time to the other. */
function hear(liveness: Liveness, nodeIds: string[], fromSecond: number, toSecond: number): void {
  for (let second = fromSecond; second <= toSecond; second++) liveness.hearApi(nodeIds, second * SECOND);
}

test('a node is silent once it has not been heard for the timeout', () => {
  const liveness = new Liveness(TIMEOUT_MS, 0);
  hear(liveness, ['a', 'b'], 0, 5);
  hear(liveness, ['a'], 6, 15);
  expect(liveness.silentNodes(state)).toEqual([]);
  hear(liveness, ['a'], 16, 16);
  expect(liveness.silentNodes(state)).toEqual(['b']);
});

test.each([
  [TIMEOUT_MS, 10],
  [SECOND, RECONNECT_PERIOD_MS / SECOND],
])('with a timeout of %d ms, a new writer gives nodes %d s', (timeoutMs, seconds) => {
  const liveness = new Liveness(timeoutMs, 0);
  hear(liveness, [], 0, seconds - 1);
  expect(liveness.silentNodes(state)).toEqual([]);
  hear(liveness, [], seconds, seconds);
  expect(liveness.silentNodes(state)).toEqual(['a', 'b']);
});

test('an outage of the API marks no node down, during it or just after', () => {
  const liveness = new Liveness(TIMEOUT_MS, 0);
  hear(liveness, ['a', 'b'], 0, 20);
  expect(liveness.silentNodes(state)).toEqual([]);
  hear(liveness, [], 600, 604);
  expect(liveness.silentNodes(state)).toEqual([]);
  hear(liveness, ['a'], 605, 610);
  expect(liveness.silentNodes(state)).toEqual(['b']);
});

test('deadlines wait for as long as no API is heard, and one reconnect period more', () => {
  const liveness = new Liveness(TIMEOUT_MS, 0);
  expect(liveness.graceLeftMs(0)).toBe(RECONNECT_PERIOD_MS);
  hear(liveness, [], 0, 20);
  expect(liveness.graceLeftMs(20 * SECOND)).toBe(0);
  expect(liveness.graceLeftMs(500 * SECOND)).toBe(RECONNECT_PERIOD_MS);
  hear(liveness, [], 600, 602);
  expect(liveness.graceLeftMs(602 * SECOND)).toBe(RECONNECT_PERIOD_MS - 2 * SECOND);
});

test('a node whose API hangs gets time to move to another, and no more', () => {
  const liveness = new Liveness(TIMEOUT_MS, 0);
  const hearOnlyB = (second: number) => {
    liveness.hearApi(['b'], second * SECOND, 'two');
    return liveness.silentNodes(state);
  };
  liveness.hearApi(['a'], 0, 'one');
  for (let second = 0; second <= 22; second++) expect(hearOnlyB(second)).toEqual([]);
  expect(hearOnlyB(23)).toEqual(['a']);
});

test('when an API comes back, its nodes get a whole timeout', () => {
  const liveness = new Liveness(TIMEOUT_MS, 0);
  liveness.hearApi(['a'], 0, 'one');
  for (let second = 0; second <= 20; second++) {
    liveness.hearApi(['b'], second * SECOND, 'two');
    if (second >= 9) liveness.hearApi([], second * SECOND, 'one');
    expect(liveness.silentNodes(state)).toEqual(second < 20 ? [] : ['a']);
  }
});
