import { randomUUID } from 'node:crypto';
import { captureState, encodeImage, encodeLogRecord, type Command, type Commit, type State } from '#libs/domain';
import { Cursor } from '../region/cursor.js';
import { openRegionLog, type RegionLog, type RegionLogOptions } from '../region/region-log.js';
import type { Topics } from '../topics/topics.js';
import { closedAfterwards, quiet, readAll } from './support.js';

export async function openLog(topics: Topics, options: Partial<RegionLogOptions> = {}): Promise<RegionLog> {
  const patient = { catchUpTimeoutMs: 60_000, answerTimeoutMs: 60_000 };
  return closedAfterwards(await openRegionLog(topics, { region: 'test', logger: quiet, ...patient, ...options }));
}

export function applyNamespace(name: string, description = ''): Command {
  return { type: 'ApplyNamespace', name, description, meta: {} };
}

export function takeover(replaces: number): string {
  return encodeLogRecord({ type: 'takeover', replaces, instance: 'test', nonce: randomUUID() });
}

interface Variation extends Partial<Commit> {
  readonly description?: string;
}

/** A commit that makes the namespace `name`. */
export function commit(index: number, name: string, more: Variation = {}): string {
  const { description = '', ...fields } = more;
  return encodeLogRecord({
    type: 'commit',
    epoch: 0,
    index,
    time: 1_000 + index,
    actor: 'test',
    cause: 'ApplyNamespace',
    commandId: null,
    commandExpiry: null,
    result: { ok: true },
    events: [{ type: 'NamespaceApplied', name, description, meta: {} }],
    ...fields,
  });
}

/** Appends `count` more commits, and waits until `log` has them. */
export async function grow(log: RegionLog, count: number, description = ''): Promise<void> {
  const { epoch, index } = log.state.position;
  const indexes = Array.from({ length: count }, (_, at) => index + 1 + at);
  const answer = (at: number) => ({ commandId: `command-${at}`, commandExpiry: 1_005 + at });
  await log.topics.append(
    'events',
    indexes.map((at) => commit(at, `team-${at}`, { epoch, description, ...answer(at) })),
  );
  await log.caughtUp();
}

export function namespacesOf(state: State): string[] {
  return state.namespaces
    .all()
    .map(({ name }) => name)
    .sort((a, b) => a.localeCompare(b));
}

export function linesOf(state: State): string[] {
  return [...encodeImage(captureState(state))].sort();
}

/** A full replay, of all of `events` or of its first `count` records. */
export async function replayed(topics: Topics, count?: number): Promise<Cursor> {
  const cursor = new Cursor();
  for (const value of (await readAll(topics, 'events')).slice(0, count)) cursor.take(value);
  return cursor;
}
