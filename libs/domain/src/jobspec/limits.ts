import { HOUR_NS } from './duration.js';

// A version of a job is one record of the log, and every replica holds several versions in memory.
export const MAX_SPEC_BYTES = 512 * 1024;
export const MAX_VALUES = 50_000;
/** Leaves a driver's config, which starts five levels down, far more nesting than any driver uses. */
export const MAX_DEPTH = 32;
/** A key and the keys above it. A diff spells the whole path out for every value. */
export const MAX_PATH_LENGTH = 512;

// Placement and the agent walk these lists for every allocation.
export const MAX_GROUPS = 256;
export const MAX_TASKS = 64;
export const MAX_PORTS = 1024;
export const MAX_SERVICES = 64;
export const MAX_CHECKS = 32;
export const MAX_CONSTRAINTS = 64;
export const MAX_VOLUMES = 64;
/** For a task's templates, its artifacts and its mounts. */
export const MAX_TASK_FILES = 256;
export const MAX_CRONS = 32;
export const MAX_SPREADS = 16;
export const MAX_DATACENTERS = 256;
/** Each side of a constraint is read again for every node. */
export const MAX_TARGET_LENGTH = 4096;

/** For a group, and for all of a job's groups together. Nomad's default limit too. */
export const MAX_COUNT = 50_000;
/** A task's name, with a suffix, must fit a file name of 255 bytes. */
export const MAX_NAME_BYTES = 128;
/** A launched job's name adds to its parent's, which may itself have been launched. */
export const MAX_CHILD_NAME_BYTES = 512;
/** For MHz, MiB and attempts: small enough that sums over a whole cluster stay exact. */
export const MAX_QUANTITY = 2 ** 31 - 1;
/** People write years to mean "never". A century still fits the CLI's 64-bit nanoseconds. */
export const MAX_DURATION_NS = 100 * 365 * 24 * HOUR_NS;
/** More errors or warnings than this are counted, not listed. */
export const MAX_MESSAGES = 100;
/** Of a dispatched job. Nomad's limit too. */
export const MAX_PAYLOAD_BYTES = 16 * 1024;
