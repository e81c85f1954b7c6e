import { afterAll, beforeEach, expect, jest, test } from '@jest/globals';
import { Lane } from './lane.js';
import { noteAccept, paced, restAfter } from './rest.js';

const rules = { carries: 'plans', capacity: 1, maxWaiting: 2, maxWaitMs: 5000, maxTurnMs: 3000, rests: true };
let log: string[];

jest.useFakeTimers();
performance.eventLoopUtilization = () => ({ idle: 0, active: 0, utilization: 0 });
afterAll(() => void jest.useRealTimers());
beforeEach(async () => {
  await jest.runAllTimersAsync();
  log = [];
});

function enter(lane: Lane, name: string, weight = 1) {
  const turn = lane.enter(weight);
  turn.begun.then(
    () => log.push(name),
    (error) => log.push(`${name}: ${error.status}`),
  );
  return turn;
}

test('lets one in at a time, and leaves the loop free for as long as the last one held it', async () => {
  const lane = new Lane(rules);
  const [first] = ['a', 'b', 'c'].map((name) => enter(lane, name));
  expect(() => lane.enter(1)).toThrow('Too many plans');
  await jest.advanceTimersByTimeAsync(100);
  jest.spyOn(performance, 'eventLoopUtilization').mockReturnValueOnce({ idle: 0, active: 800, utilization: 1 });
  first!.end();
  await jest.advanceTimersByTimeAsync(799);
  expect(log).toEqual(['a']);
  await jest.advanceTimersByTimeAsync(2);
  expect(log).toEqual(['a', 'b']);
});

test('takes back a turn that lasts too long, and refuses those whose turn does not come', async () => {
  const lane = new Lane(rules);
  for (const name of ['a', 'b', 'c']) enter(lane, name);
  await jest.advanceTimersByTimeAsync(5001);
  expect(log).toEqual(['a', 'b', 'c: 429']);
});

test('passes over one that has left, and lets in as many as fit, in order', async () => {
  const lane = new Lane({ ...rules, capacity: 10, maxWaiting: 9, rests: false });
  restAfter(1000);
  const [first, second] = [9, 9, 5, 5, 1].map((weight, at) => enter(lane, `${at}`, weight));
  second!.end();
  first!.end();
  first!.end();
  await jest.advanceTimersByTimeAsync(1);
  expect(log).toEqual(['0', '1: 429', '2', '3']);
});

test('paced work waits out the rest that earlier work has earned', async () => {
  await jest.advanceTimersByTimeAsync(2000);
  await paced(() => jest.advanceTimersByTime(500));
  void paced(() => log.push('next'));
  await jest.advanceTimersByTimeAsync(499);
  expect(log).toEqual([]);
  await jest.advanceTimersByTimeAsync(1);
  expect(log).toEqual(['next']);
});

test('costly work waits while connections keep coming', async () => {
  await jest.advanceTimersByTimeAsync(2000);
  for (let n = 0; n < 3; n++) noteAccept();
  enter(new Lane(rules), 'a');
  await Promise.resolve();
  expect(log).toEqual([]);
  await jest.advanceTimersByTimeAsync(5);
  expect(log).toEqual(['a']);
});
