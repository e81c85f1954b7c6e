import { existsSync } from 'node:fs';
import { z } from 'zod';
import type { Topics } from '#libs/log';
import { Database, verify, type DatabaseLocation, type Verdict } from '#libs/projections';
import { DataDirectory } from '../dev/data-directory.js';
import { readDevState } from '../dev/record.js';
import { withPassword, type DatabasePasswordFlags } from '../flags/database.js';
import { kafkaSecurityOf } from '../flags/kafka.js';
import { DEFAULT_REGION } from '../flags/region.js';
import { remoteOf, type RemoteFlags } from '../remote/flags.js';
import { checkArchiveFile, describeArchive, say } from './archive-file.js';
import { Offline, type StoreFlags } from './offline.js';

export interface VerifyFlags extends RemoteFlags, StoreFlags, DatabasePasswordFlags {
  readonly databaseUrl?: string;
}

const verdictSchema: z.ZodType<Verdict> = z.object({
  Index: z.number(),
  SnapshotIndex: z.number().nullable(),
  DatabaseIndex: z.number().nullable(),
  Rows: z.number(),
  HistoryIndex: z.number().nullable(),
  Differences: z.array(z.string()),
});

async function verifyRemote(flags: RemoteFlags): Promise<Verdict> {
  return verdictSchema.parse(await remoteOf(flags).json('GET', 'operator/verify'));
}

async function verifyOffline(offline: Offline, topics: Topics, location: DatabaseLocation | null): Promise<Verdict> {
  const { logger, signal } = offline;
  const database = location && new Database(location, logger);
  offline.atEnd(async () => database?.close());
  await database?.prepare();
  return verify({ topics, database, logger, signal });
}

async function verifyDirectory(offline: Offline, path: string, flags: VerifyFlags): Promise<Verdict> {
  const directory = existsSync(path) ? new DataDirectory(path) : undefined;
  const stack = directory?.stack;
  if (!directory || !stack) throw new Error(`${path} holds no log.`);
  try {
    await offline.lock(directory);
  } catch (error) {
    // A dev that runs has the directory to itself, so it is asked instead.
    const { ready, url } = readDevState(path);
    if (!ready || !url) throw error;
    return verifyRemote({ ...flags, region: undefined, address: url });
  }
  const topics = await offline.topicsIn(directory, stack, directory.region ?? DEFAULT_REGION);
  const location = existsSync(directory.database(stack)) ? await offline.databaseIn(directory, stack) : null;
  return verifyOffline(offline, topics, location);
}

async function verdictFor(flags: VerifyFlags): Promise<Verdict> {
  const { dataDir, kafkaBrokers, databaseUrl: url, region = DEFAULT_REGION } = flags;
  if (dataDir && url) throw new Error('A --data-dir has its own database. Leave out --database-url.');
  if (dataDir) return Offline.run((offline) => verifyDirectory(offline, dataDir, flags));
  if (kafkaBrokers) {
    const access = { brokers: kafkaBrokers, security: kafkaSecurityOf(flags) };
    const database = url ? { url: withPassword(url, flags) } : null;
    return Offline.run(async (offline) => verifyOffline(offline, await offline.topicsAt(access, region), database));
  }
  if (url && !flags.address) throw new Error('--database-url needs --kafka-brokers: it is compared with their log.');
  return verifyRemote(flags);
}

export async function runVerify(file: string | undefined, flags: VerifyFlags): Promise<void> {
  if (file !== undefined)
    return say(`OK: ${file} is whole, and holds ${describeArchive(await checkArchiveFile(file))}.`);
  const { Index, SnapshotIndex, DatabaseIndex, Rows, HistoryIndex, Differences } = await verdictFor(flags);
  say(`Replay:   to index ${Index}`);
  say(`Snapshot: ${SnapshotIndex === null ? 'none has been taken' : `at index ${SnapshotIndex}, and its tail`}`);
  say(`Database: ${DatabaseIndex === null ? 'none, so not compared' : `${Rows} rows at index ${DatabaseIndex}`}`);
  if (DatabaseIndex !== null && DatabaseIndex < Index) say('          It has yet to take the later commits.');
  if (HistoryIndex !== null) say(`History:  to index ${HistoryIndex}`);
  if (Differences.length === 0) return say('OK: they agree.');
  for (const difference of Differences) say(`  ${difference}`);
  throw new Error('The differences from the log are listed above. docs/backup.md says how to rebuild what differs.');
}
