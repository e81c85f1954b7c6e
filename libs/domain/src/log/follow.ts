import { ONLY } from '../region/model.js';
import { partsOf, type Current } from '../schema/decode.js';
import { DecodeError } from '../schema/versioned.js';
import { evolve } from '../state/evolve.js';
import type { Change, State } from '../state/state.js';
import type { Commit, LogRecord } from './records.js';

export interface Applied {
  readonly commit: Commit;
  /** In order; one row may change more than once. */
  readonly changes: readonly Change[];
}

/**
 * Takes the next record of the `events` topic. Every reader applies the same two fencing rules, so all agree on
 * which records count. Returns the commit if the record is one that counts.
 * The writer's process may give the `known` changes that the record made to its own state.
 */
export function follow(state: State, record: Current<LogRecord>, known?: readonly Change[]): Applied | null {
  const { position } = state;
  if (record.type === 'genesis') {
    if (position.logId === null) state.position = { ...position, logId: record.logId };
    return null;
  }
  if (position.logId === null) throw new DecodeError('The log does not begin with its id: its start is missing.');
  if (record.type === 'takeover') {
    const { instance, nonce, replaces } = record;
    if (replaces === position.epoch) state.position = { ...position, epoch: replaces + 1, writer: { instance, nonce } };
    return null;
  }
  if (record.type === 'restored') {
    // The inbox is read again from its first kept offset, and receipts catch what is a repeat.
    state.inboxPosition.remove(ONLY);
    return null;
  }
  if (record.epoch !== position.epoch || record.index !== position.index + 1) return null;
  return { commit: record, changes: applyCommit(state, record, known) };
}

function applyCommit(state: State, commit: Current<Commit>, known?: readonly Change[]): readonly Change[] {
  const moment = { index: commit.index, timeMs: commit.time };
  if (known) state.redo(known);
  const changes =
    known ??
    state.track(() => {
      for (const event of partsOf(commit, (whole) => whole.events)) evolve(state, event, moment);
    });
  state.position = { ...state.position, ...moment };
  state.answered.forgetExpired(commit.time);
  if (commit.commandId !== null) state.answered.set(commit.commandId, commit.commandExpiry ?? commit.time);
  return changes;
}
