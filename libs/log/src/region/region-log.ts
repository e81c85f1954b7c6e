import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { type Command, type Delivery, type Signal, type State } from '#libs/domain';
import { LogUnavailable } from '../errors.js';
import { keepAnnouncing } from '../format/announcements.js';
import { Survey, type OldVersions } from '../format/survey.js';
import { loadSnapshot } from '../snapshots/load.js';
import { refuseUnfinishedRestore } from '../snapshots/restoring.js';
import { SNAPSHOT_EVERY, Snapshotter } from '../snapshots/snapshotter.js';
import type { Topics } from '../topics/topics.js';
import { either, pause } from '../waiting.js';
import { CATCH_UP_TIMEOUT_MS, CatchUp } from './catch-up.js';
import { CommandWatch } from './command-watch.js';
import type { Known } from './cursor.js';
import { establishLogId } from './log-id.js';
import { RegionClock } from './region-clock.js';
import { appliedBatches, type Replay } from './replay.js';
import { Replica, type RecordListener } from './replica.js';
import { ANSWER_TIMEOUT_MS, Sender, type Outcome } from './sender.js';
import { Signaller } from './signaller.js';

/** One process's view of a region: a replica of its state, and the way to its writer. */
export interface RegionLog {
  readonly region: string;
  readonly topics: Topics;
  /** The replica. It is the same object for as long as the log is open, and only the log may change it. */
  readonly state: State;
  /** Resolves if the replica has had to stop: a record cannot be read, history was lost, or a listener threw. */
  readonly failed: Promise<Error>;

  /** The writer's time, as well as it is known here. Compare this, not the machine's clock, with times in `state`. */
  nowMs(): number;

  /** Calls `listener` synchronously after each record is applied, until the result is called. */
  onRecord(listener: RecordListener): () => void;

  /** Waits until `state` holds every commit that was made before the call. Rejects with `LogUnavailable`. */
  caughtUp(): Promise<void>;

  /**
   * Asks the writer, and resolves once `state` holds the answer. A refusal is a result. Rejects with `OutcomeUnknown`,
   * or, having sent nothing, with `TooManyCommands` or `LogUnavailable`.
   */
  send(command: Command, actor: string, delivery?: Delivery, commandId?: string): Promise<Outcome>;

  readonly commands: CommandWatch;

  /** While `isAtLeisure` holds, the replica may trail a busy log by some milliseconds. Not where services share it. */
  allowLeisure(isAtLeisure: () => boolean): void;

  /** For the writer: the replica need not decode and evolve this record again when it comes. */
  expect(text: string, known: Known): void;

  /** How many records of `events` the replica has yet to apply. Rejects if the log cannot be reached. */
  recordsBehind(): Promise<number>;

  signal(signal: Signal): Promise<void>;

  /** For a repeat that can wait a second for another signal to travel with. */
  signalSoon(signal: Signal): Promise<void>;

  /** Reads history again, from the newest snapshot at or before `upToIndex`, or else from the start. */
  replay(upToIndex: number, signal?: AbortSignal): Promise<Replay>;

  /** Takes snapshots as they fall due, until the result is called. For the writer, while it leads. */
  takeSnapshots(): () => void;

  /** Takes a snapshot of `state` now, and resolves with its index. */
  snapshot(): Promise<number>;

  oldVersions(): Promise<OldVersions>;

  /** Closes the topics too. */
  close(): Promise<void>;
}

export interface RegionLogOptions {
  readonly region: string;
  readonly logger: Logger;
  /** The name under which this process says which format level it supports. Without one it says nothing. */
  readonly service?: string;
  readonly snapshotEveryCommits?: number;
  readonly snapshotEveryBytes?: number;
  readonly snapshotAfterQuietMs?: number;
  readonly answerTimeoutMs?: number;
  readonly catchUpTimeoutMs?: number;
}

/** A start rides out a broker's restart. */
const OPEN_ATTEMPTS = 30;
const OPEN_RETRY_MS = 1_000;

/** Resolves once the replica has caught up. The log takes over `topics`, and closes them if it cannot open. */
export async function openRegionLog(topics: Topics, options: RegionLogOptions): Promise<RegionLog> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await open(topics, options);
    } catch (error) {
      if (!(error instanceof LogUnavailable) || attempt === OPEN_ATTEMPTS) {
        await topics.close();
        throw error;
      }
      options.logger.warn({ reason: error.message }, 'Cannot open the log yet');
      await pause(OPEN_RETRY_MS);
    }
  }
}

async function open(topics: Topics, options: RegionLogOptions): Promise<RegionLog> {
  const { region, logger } = options;
  await refuseUnfinishedRestore(topics);
  const logId = await establishLogId(topics);
  const cursor = await loadSnapshot(topics, { logId, upToIndex: Infinity, logger });
  const end = await topics.endOffset('events');
  const snapshotIndex = cursor.state.position.index;

  const replica = new Replica(topics, cursor);
  const snapshotter = new Snapshotter(topics, replica, logger, {
    commits: options.snapshotEveryCommits ?? SNAPSHOT_EVERY.commits,
    bytes: options.snapshotEveryBytes ?? SNAPSHOT_EVERY.bytes,
    quietMs: options.snapshotAfterQuietMs ?? SNAPSHOT_EVERY.quietMs,
  });
  await replica.reach(end);
  logger.info({ region, logId, snapshotIndex, index: cursor.state.position.index }, 'Caught up with the log');

  const catchUp = new CatchUp(topics, replica, options.catchUpTimeoutMs ?? CATCH_UP_TIMEOUT_MS);
  const clock = new RegionClock(replica);
  const sender = new Sender(topics, replica, clock, options.answerTimeoutMs ?? ANSWER_TIMEOUT_MS);
  const commands = new CommandWatch();
  const survey = new Survey(topics, { logId, logger, signal: replica.stopped });
  const signaller = new Signaller(topics, cursor.state);
  if (options.service) void keepAnnouncing(options.service, signaller, replica.stopped);
  return {
    region,
    topics,
    state: cursor.state,
    failed: replica.failed,
    nowMs: () => clock.nowMs(),
    onRecord: (listener) => replica.onRecord(listener),
    caughtUp: () => catchUp.wait(),
    send: (command, actor, delivery, commandId = randomUUID()) =>
      commands.follow({ commandId, command: command.type, actor }, () =>
        sender.send(command, actor, delivery, commandId),
      ),
    commands,
    allowLeisure(isAtLeisure) {
      if (!topics.singleProcess) replica.isAtLeisure = isAtLeisure;
    },
    expect: (text, known) => cursor.expect(text, known),
    recordsBehind: async () => Math.max((await topics.endOffset('events')) - cursor.offset, 0),
    signal: (signal) => signaller.send(signal),
    signalSoon: (signal) => signaller.sendSoon(signal),
    takeSnapshots: () => snapshotter.start(),
    snapshot: () => snapshotter.take(replica.stopped),
    oldVersions: () => survey.take(),
    async replay(upToIndex, stop) {
      const signal = either(replica.stopped, stop);
      const start = await loadSnapshot(topics, { logId, upToIndex, logger, signal });
      return {
        state: start.state,
        batches: appliedBatches(start, await topics.follow('events', start.offset, signal)),
      };
    },
    async close() {
      replica.stop();
      await topics.close();
    },
  };
}
