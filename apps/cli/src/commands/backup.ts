import type { Command } from 'commander';
import type { BackupFlags } from '../backup/backup.js';
import type { RestoreFlags } from '../backup/restore.js';
import type { VerifyFlags } from '../backup/verify.js';
import { databasePasswordFlag } from '../flags/database.js';
import { Flag, withFlags } from '../flags/flag.js';
import { kafkaSecurityFlags } from '../flags/kafka.js';
import { brokers, databaseUrl, directory } from '../flags/values.js';
import { remoteFlags } from '../remote/flags.js';

const asGiven = (text: string): string => text;

const storeFlags = [
  new Flag('--data-dir <directory>', 'the directory of `drover dev`', directory),
  new Flag('--kafka', 'the directory is for `drover dev --kafka`'),
  new Flag('--kafka-brokers <host:port,...>', 'the Kafka brokers', brokers),
  ...kafkaSecurityFlags,
];

/** The flags that say where a command acts. */
const PLACES = ['address', 'dataDir', 'kafkaBrokers'] as const;

/** A place on the command line outranks those in variables, which may have been set for another command. */
function withOnePlace<Flags extends object>(command: Command, flags: Flags): Flags {
  const typed = PLACES.filter((place) => command.getOptionValueSource(place) === 'cli');
  const overridden = typed.length > 0 ? PLACES.filter((place) => !typed.includes(place)) : [];
  const chosen = { ...flags, ...Object.fromEntries(overridden.map((place) => [place, undefined])) };
  const given = command.options.filter((flag) =>
    PLACES.some((place) => place === flag.attributeName() && chosen[place]),
  );
  if (given.length > 1) throw new Error(`Give only one of ${given.map((flag) => flag.long).join(' and ')}.`);
  return chosen;
}

export function addBackupCommands(program: Command): void {
  const backup = program.command('backup').description("save a running cluster's whole log as an archive");
  withFlags(backup.argument('[file]', 'where to write the archive'), [
    new Flag('-o, --output <file>', 'the same, as a flag', asGiven),
    ...remoteFlags,
  ]).action(async (file: string | undefined, flags: BackupFlags) => {
    const { runBackup } = await import('../backup/backup.js');
    await runBackup(file, flags);
  });

  const restore = program.command('restore').description('load an archive into an empty data directory or Kafka');
  withFlags(restore.argument('<file>', 'the archive'), [
    ...storeFlags,
    new Flag('--region <name>', 'refuse an archive of any other region', asGiven),
  ]).action(async (file: string, flags: RestoreFlags) => {
    const { runRestore } = await import('../backup/restore.js');
    await runRestore(file, withOnePlace(restore, flags));
  });

  const verify = program.command('verify').description('check that replay, snapshot and database agree');
  withFlags(verify.argument('[file]', 'check this archive instead of a cluster'), [
    ...remoteFlags,
    ...storeFlags,
    new Flag('--database-url <url>', 'the Postgres database, with --kafka-brokers', databaseUrl, { secret: true }),
    databasePasswordFlag,
  ]).action(async (file: string | undefined, flags: VerifyFlags) => {
    const { runVerify } = await import('../backup/verify.js');
    await runVerify(file, file === undefined ? withOnePlace(verify, flags) : flags);
  });
}
