export { LogDamaged, LogUnavailable, OutcomeUnknown, RecordsLost, TooManyCommands } from './errors.js';
export { MAX_RECORD_BYTES, type Batch, type TopicName, type Topics } from './topics/topics.js';

export { openFileTopics } from './files/file-topics.js';
export { openKafkaMailbox, openKafkaTopics } from './kafka/open.js';
export type { KafkaAccess, KafkaOptions } from './kafka/options.js';
export type { KafkaSecurity } from './kafka/security.js';
export type { Letter, Mailbox, Parcel, Reply, Survey } from './mailbox/mailbox.js';
export { pause } from './waiting.js';

export type { EndedCommand } from './region/command-watch.js';
export type { Followed } from './region/cursor.js';
export { openRegionLog, type RegionLog, type RegionLogOptions } from './region/region-log.js';
export type { Replay } from './region/replay.js';
export type { Outcome } from './region/sender.js';

export { startMicroservice, type RunningMicroservice, type RunningService } from './nest/microservice.js';
export { NestLogger } from './nest/nest-logger.js';
export { TopicServer } from './nest/topic-server.js';

export { ArchiveDamaged, planArchive, readArchive, writeArchive } from './backup/archive.js';
export { checkArchive, restoreArchive, type CheckedArchive } from './backup/restore.js';
export { auditLog } from './backup/verify.js';
export { servicesBelow } from './format/announcements.js';
