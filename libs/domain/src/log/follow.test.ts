import { describe, expect, test } from '@jest/globals';
import { DecodeError } from '../schema/versioned.js';
import { State } from '../state/state.js';
import { follow } from './follow.js';
import { MAX_COMMAND_LIFE_MS, refuseUntimely } from './requests.js';
import { decodeLogRecord, encodeLogRecord, type Commit, type LogRecord } from './records.js';

const GENESIS = { type: 'genesis', logId: 'log' } as const;

function takeover(replaces: number, instance: string): LogRecord {
  return { type: 'takeover', replaces, instance, nonce: instance };
}

/** Creates the pool `name`. */
function commit(epoch: number, index: number, name: string, fields: Partial<Commit> = {}): Commit {
  const heading = { epoch, index, time: 0, actor: 'test', cause: 'test', commandId: null, commandExpiry: null };
  return {
    type: 'commit',
    ...heading,
    result: { ok: true },
    events: [{ type: 'PoolApplied', name, description: '', meta: {} }],
    ...fields,
  };
}

function read(...records: LogRecord[]): State {
  const state = new State();
  for (const record of records) follow(state, decodeLogRecord(encodeLogRecord(record)));
  return state;
}

function pools(state: State): string[] {
  return state.pools
    .all()
    .map(({ name }) => name)
    .sort();
}

describe('fencing', () => {
  test('the first log id stands, and a log without one stops its reader', () => {
    expect(read(GENESIS, { type: 'genesis', logId: 'other' }).position.logId).toBe('log');
    expect(() => read(takeover(0, 'a'))).toThrow(DecodeError);
  });

  test('of two takeovers of one epoch, only the first counts', () => {
    expect(read(GENESIS, takeover(0, 'a'), takeover(0, 'b'), takeover(0, 'a')).position).toMatchObject({
      epoch: 1,
      writer: { instance: 'a' },
    });
  });

  test('a writer that was replaced can append, but changes nothing', () => {
    const state = read(
      GENESIS,
      takeover(0, 'a'),
      commit(1, 1, 'first'),
      takeover(1, 'b'),
      commit(1, 2, 'stale'),
      commit(2, 2, 'second'),
    );
    expect(pools(state)).toEqual(['first', 'second']);
  });

  test('a commit counts only with the next index', () => {
    const state = read(
      GENESIS,
      takeover(0, 'a'),
      commit(1, 1, 'first'),
      commit(1, 1, 'repeat'),
      commit(1, 3, 'early'),
      commit(1, 2, 'second'),
    );
    expect([pools(state), state.position.index]).toEqual([['first', 'second'], 2]);
  });
});

describe('once-only commands', () => {
  test("a command's id is kept until its expiry, in commit time", () => {
    const log = [GENESIS, takeover(0, 'a'), commit(1, 1, 'p', { commandId: 'once', commandExpiry: 100 })];
    expect(read(...log, commit(1, 2, 'p', { time: 100 })).answered.has('once')).toBe(true);
    expect(read(...log, commit(1, 2, 'p', { time: 101 })).answered.has('once')).toBe(false);
  });

  test.each([
    [-1, false],
    [0, true],
    [MAX_COMMAND_LIFE_MS, true],
    [MAX_COMMAND_LIFE_MS + 1, false],
  ])('a request that expires in %d ms is timely: %s', (expiry, timely) => {
    const request = { type: 'request', id: 'r', expiry, actor: 'test', command: { type: 'CollectGarbage' } } as const;
    expect(refuseUntimely(request, 0) === null).toBe(timely);
  });
});

test.each([
  ['type', { type: 'PoolPainted', v: 1 }],
  ['version', { type: 'PoolDeleted', v: 2, name: 'p' }],
])('an event of an unknown %s stops the reader', (_, event) => {
  const text = JSON.stringify({ ...commit(1, 1, 'p'), v: 1, events: [event] });
  expect(() => decodeLogRecord(text)).toThrow(DecodeError);
  expect(() => decodeLogRecord(text)).toThrow(event.type);
});
