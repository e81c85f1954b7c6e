import { restoreArchive, type Topics } from '#libs/log';
import { DataDirectory } from '../dev/data-directory.js';
import { kafkaSecurityOf } from '../flags/kafka.js';
import { DEFAULT_REGION } from '../flags/region.js';
import { checkArchiveFile, describeArchive, say } from './archive-file.js';
import { Offline, type StoreFlags } from './offline.js';

export type RestoreFlags = StoreFlags;

async function openDirectory(offline: Offline, path: string, kafka: boolean, region: string): Promise<Topics> {
  const directory = new DataDirectory(path);
  const stack = kafka ? 'kafka' : 'embedded';
  await offline.lock(directory);
  if (directory.region !== undefined && directory.region !== region) {
    throw new Error(`${path} is for the region "${directory.region}", and the archive is of "${region}".`);
  }
  if (directory.stack !== undefined && directory.stack !== stack) {
    const log = directory.history(directory.stack);
    throw new Error(
      `${path} already holds a log, of the ${directory.stack} stack. Move ${log} away, or choose another --data-dir.`,
    );
  }
  directory.claimFor(stack, region);
  return offline.topicsIn(directory, stack, region);
}

export async function runRestore(file: string, flags: RestoreFlags): Promise<void> {
  const { dataDir, kafka = false, kafkaBrokers } = flags;
  if (!dataDir && !kafkaBrokers) throw new Error('Say where to restore: give --data-dir or --kafka-brokers.');
  const archive = await checkArchiveFile(file);
  const { region } = archive.header;
  if (flags.region !== undefined && flags.region !== region) {
    throw new Error(`The archive is of the region "${region}", not "${flags.region}". Its jobs name their region.`);
  }
  await Offline.run(async (offline) => {
    const topics = await (dataDir
      ? openDirectory(offline, dataDir, kafka, region)
      : offline.topicsAt({ brokers: kafkaBrokers ?? [], security: kafkaSecurityOf(flags) }, region));
    await restoreArchive(topics, archive, offline.signal);
  });

  const regionFlag = region === DEFAULT_REGION ? '' : ` --region ${region}`;
  say(`Restored ${describeArchive(archive)}.`);
  if (archive.holdsVariables) {
    const remedy = dataDir ? `Copy its variables.key into ${dataDir}` : 'Give that key to the API';
    say(`Its variables are encrypted with the old cluster's key, which no archive holds. ${remedy} before you start.`);
  }
  say(
    dataDir
      ? `Start it with: drover dev --data-dir ${dataDir}${kafka ? ' --kafka' : ''}${regionFlag}`
      : `Start the services${regionFlag && ` with${regionFlag}`} on an empty database.`,
  );
}
